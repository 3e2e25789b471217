add_library(oresight_report html.cpp html_report.cpp piece_changes.cpp plots.cpp tradeoff.cpp)
target_link_libraries(oresight_report PUBLIC oresight_recipe oresight_sources PRIVATE oresight_explain)
