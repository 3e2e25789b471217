add_library(oresight_pipeline
    age_watch.cpp backend_choice.cpp engine.cpp frame_store.cpp frame_worker.cpp job_queue.cpp lane.cpp pair.cpp
    pairing.cpp skip_watch.cpp speed_trial.cpp)
target_link_libraries(oresight_pipeline PUBLIC oresight_health PRIVATE oresight_simulation)
