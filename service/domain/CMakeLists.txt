add_library(oresight_domain alarms.cpp fate.cpp file_names.cpp piece_json.cpp result.cpp result_csv.cpp totals.cpp)
target_link_libraries(oresight_domain PUBLIC oresight_base PRIVATE ${CSV_LIBRARY})
