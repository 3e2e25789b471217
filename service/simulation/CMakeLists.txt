add_library(oresight_simulation
    bins.cpp mishap.cpp simulated_board.cpp simulated_coupler.cpp synthetic_camera.cpp synthetic_feed.cpp)
target_link_libraries(oresight_simulation PUBLIC oresight_domain oresight_net PRIVATE opencv PkgConfig::modbus)

if(TARGET PkgConfig::aravis)
    target_sources(oresight_simulation PRIVATE gige/camera_description.cpp gige/pixel_writer.cpp gige/simulated_rig.cpp)
    target_link_libraries(oresight_simulation PRIVATE PkgConfig::aravis)
else()
    target_sources(oresight_simulation PRIVATE gige/no_rig.cpp)
    target_link_libraries(oresight_simulation PRIVATE oresight_cameras)
endif()
