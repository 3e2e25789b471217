add_library(oresight_explain layers.cpp overlay.cpp)
target_link_libraries(oresight_explain PUBLIC oresight_recipe opencv)
