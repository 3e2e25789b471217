add_library(oresight_shifts calendar.cpp report_csv.cpp report_tables.cpp shift_report.cpp)
target_link_libraries(oresight_shifts PUBLIC oresight_store PRIVATE ${CCTZ_LIBRARY})
