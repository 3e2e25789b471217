add_library(oresight_daemon config.cpp daemon.cpp live_lane.cpp serve.cpp status.cpp)
target_link_libraries(oresight_daemon PUBLIC oresight_capture oresight_pipeline oresight_publish PRIVATE PkgConfig::systemd)
