add_library(oresight_store
    archive.cpp backlog.cpp feed.cpp history.cpp history_draft.cpp history_keeper.cpp
    idle_encoder.cpp lossy_tier.cpp pair_shelf.cpp
    journal.cpp journal_file.cpp journal_keeper.cpp journal_reader.cpp
    journal_scan.cpp lasting_number.cpp recorder.cpp sequence.cpp)
target_link_libraries(oresight_store PUBLIC oresight_recipe PRIVATE SQLiteCpp SQLite::SQLite3)
