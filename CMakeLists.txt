cmake_minimum_required(VERSION 3.25)
project(oresight VERSION 0.3.0 DESCRIPTION "Inspection daemon for optical ore sorters" LANGUAGES CXX)

option(ORESIGHT_TESTS "Build the tests" OFF)
option(ORESIGHT_ARAVIS "Use GigE Vision and USB3 cameras, where Aravis is installed" ON)
option(ORESIGHT_FUZZER "Link the fuzzer, which needs the preset named fuzz" OFF)
option(ORESIGHT_PEERS "Build the benchmark against Halide and other peers" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Assertions guard against our own bugs, and a crash is safer than a wrong verdict, so they stay on.
set(CMAKE_CXX_FLAGS_RELEASE -O2)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# With this, make need not finish one library before it starts on those that use it.
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)
# Most of a build goes to library headers, so several files are compiled as one.
option(CMAKE_UNITY_BUILD "Compile several files as one" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16 CACHE STRING "How many, or 0 for a whole target")
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wno-missing-field-initializers
    $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
include_directories(${PROJECT_SOURCE_DIR})

include(cmake/dependencies.cmake)
include(cmake/embed.cmake)

add_subdirectory(kernels)
add_subdirectory(service)
add_subdirectory(tools)
include(cmake/packaging.cmake)

if(ORESIGHT_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
