add_library(oresight_explain cell_pictures.cpp overlay.cpp strip_stack.cpp)
target_link_libraries(oresight_explain PUBLIC oresight_pieces opencv)
