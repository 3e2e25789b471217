add_library(oresight_health gauge.cpp light_watch.cpp monitor.cpp probes.cpp speck_watch.cpp still_watch.cpp)
target_link_libraries(oresight_health PUBLIC oresight_recipe PRIVATE opencv PkgConfig::xxhash)
