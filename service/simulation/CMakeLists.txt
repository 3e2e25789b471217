add_library(oresight_simulation
    bins.cpp mishap.cpp simulated_board.cpp simulated_coupler.cpp synthetic_camera.cpp synthetic_feed.cpp)
target_link_libraries(oresight_simulation PUBLIC oresight_domain oresight_net PRIVATE opencv PkgConfig::modbus)
