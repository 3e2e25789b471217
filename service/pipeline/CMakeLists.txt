add_library(oresight_pipeline backend_choice.cpp engine.cpp lane.cpp pair.cpp pairing.cpp speed_trial.cpp trigger_watch.cpp)
target_link_libraries(oresight_pipeline PUBLIC oresight_health PRIVATE oresight_simulation)
