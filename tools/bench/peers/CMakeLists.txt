find_path(HALIDE_INCLUDE_DIR Halide.h PATH_SUFFIXES halide14 REQUIRED)
find_library(HALIDE_LIBRARY NAMES Halide14 Halide REQUIRED)
find_library(IMREAD_LIBRARY opencv_imgcodecs REQUIRED)

add_library(peers_main OBJECT main.cpp)
target_link_libraries(peers_main PUBLIC oresight_tools)

add_executable(cpu-peers cpu_contest.cpp halide_peer.cpp)
target_include_directories(cpu-peers SYSTEM PRIVATE ${HALIDE_INCLUDE_DIR})
target_link_libraries(cpu-peers PRIVATE peers_main opencv ${IMREAD_LIBRARY} ${HALIDE_LIBRARY})
set_source_files_properties(cpu_contest.cpp PROPERTIES COMPILE_OPTIONS -O3)

add_executable(opencl-peers opencl_contest.cpp)
embed_text(opencl-peers plain.cl)
target_link_libraries(opencl-peers PRIVATE peers_main OpenCL::OpenCL)

add_executable(stage-peers stage_contest.cpp)
embed_text(stage-peers traffic.cl)
target_link_libraries(stage-peers PRIVATE oresight_pipeline opencv OpenCL::OpenCL)

set_target_properties(cpu-peers opencl-peers stage-peers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
