add_library(oresight_domain alarms.cpp file_names.cpp result.cpp)
target_link_libraries(oresight_domain PUBLIC oresight_base PRIVATE ${CSV_LIBRARY})
