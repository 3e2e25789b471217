include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)

find_path(HALIDE_INCLUDE_DIR Halide.h PATH_SUFFIXES halide14 REQUIRED)
find_library(HALIDE_LIBRARY NAMES Halide14 Halide REQUIRED)

add_executable(oresight-peers halide_peer.cpp main.cpp plain_opencl_peer.cpp)
embed_text(oresight-peers plain.cl)
target_include_directories(oresight-peers SYSTEM PRIVATE ${HALIDE_INCLUDE_DIR})
target_link_libraries(oresight-peers PRIVATE oresight_tools opencv OpenCL::OpenCL ${HALIDE_LIBRARY})
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O3)
set_target_properties(oresight-peers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
