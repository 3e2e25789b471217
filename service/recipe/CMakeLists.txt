add_library(oresight_recipe
    baseline.cpp class_column.cpp cube_file.cpp limits.cpp limits_yaml.cpp
    mask_picture.cpp recipe.cpp recipe_reader.cpp recipe_writer.cpp table_text.cpp)
target_link_libraries(oresight_recipe PUBLIC oresight_taught PRIVATE ${CSV_LIBRARY} PkgConfig::xxhash)
