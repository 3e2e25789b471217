add_library(oresight_model
    baseline.cpp cube_file.cpp mask_picture.cpp recipe.cpp recipe_reader.cpp recipe_writer.cpp table_text.cpp)
target_link_libraries(oresight_model PUBLIC oresight_codec PRIVATE ${CSV_LIBRARY} PkgConfig::xxhash)
