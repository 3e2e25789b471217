# Built as a library everywhere, so that the compiler and the linter see it. Only clang can link the fuzzer.
add_library(fuzz_targets OBJECT parsers.cpp)
target_link_libraries(fuzz_targets PUBLIC oresight_daemon oresight_modbus oresight_simulation oresight_teach oresight_web)

if(ORESIGHT_FUZZER)
    add_executable(fuzzer)
    target_link_libraries(fuzzer PRIVATE fuzz_targets)
    target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
