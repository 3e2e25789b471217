add_library(oresight_daemon
    camera_config.cpp config.cpp daemon.cpp dispatcher.cpp firings_file.cpp lane_nozzles.cpp live_lane.cpp nozzle_config.cpp outlet_config.cpp pair_keeper.cpp
    recipe_menu.cpp recipe_selection.cpp serve.cpp shift_config.cpp)
target_link_libraries(oresight_daemon
    PUBLIC oresight_cameras oresight_sources oresight_pipeline oresight_outlets
    PRIVATE oresight_modbus oresight_mqtt oresight_web PkgConfig::systemd)
