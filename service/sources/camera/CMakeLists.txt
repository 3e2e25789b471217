add_library(oresight_cameras
    camera_clock.cpp camera_keeper.cpp camera_source.cpp camera_track.cpp pixel_format.cpp trigger_matcher.cpp)
target_link_libraries(oresight_cameras PUBLIC oresight_codec oresight_net)

if(TARGET PkgConfig::aravis)
    target_sources(oresight_cameras PRIVATE aravis/aravis_camera.cpp aravis/devices.cpp aravis/features.cpp aravis/stream.cpp)
    target_link_libraries(oresight_cameras PRIVATE PkgConfig::aravis)
else()
    target_sources(oresight_cameras PRIVATE no_aravis.cpp)
endif()
