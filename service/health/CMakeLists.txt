add_library(oresight_health
    baseline_files.cpp depth_watch.cpp gap_watch.cpp gauge.cpp lamp_watch.cpp light_watch.cpp monitor.cpp
    outline.cpp outline_watch.cpp probes.cpp speck_watch.cpp still_watch.cpp tint_watch.cpp verdict_watch.cpp)
target_link_libraries(oresight_health PUBLIC oresight_recipe PRIVATE oresight_pieces opencv PkgConfig::xxhash)
