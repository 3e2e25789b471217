add_library(oresight_pieces frame_pieces.cpp labeller.cpp seam_joiner.cpp stream.cpp)
target_link_libraries(oresight_pieces PUBLIC oresight_recipe)
