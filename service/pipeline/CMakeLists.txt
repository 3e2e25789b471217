add_library(oresight_pipeline
    age_watch.cpp backend_choice.cpp device_crew.cpp engine.cpp frame_store.cpp frame_worker.cpp job_queue.cpp judging_queue.cpp
    lane.cpp pair.cpp pairing.cpp skip_watch.cpp speed_trial.cpp stream_judge.cpp strip_order.cpp)
target_link_libraries(oresight_pipeline PUBLIC oresight_health oresight_pieces PRIVATE oresight_simulation)
