add_library(oresight_taught background.cpp classifier.cpp light.cpp mixture.cpp model_file.cpp shade.cpp traits.cpp)
target_link_libraries(oresight_taught PUBLIC oresight_codec PRIVATE PkgConfig::xxhash)
set_source_files_properties(classifier.cpp light.cpp PROPERTIES COMPILE_OPTIONS -O3)
