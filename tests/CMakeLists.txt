find_package(GTest REQUIRED)
find_program(OCLGRIND oclgrind REQUIRED)
include(GoogleTest)

add_library(test_support support/reference.cpp support/scratch.cpp)
target_link_libraries(test_support PUBLIC oresight_kernels GTest::gmock_main)

add_executable(kernel_tests kernels/backends_test.cpp kernels/random_case.cpp)
target_link_libraries(kernel_tests test_support hwy::hwy)
gtest_discover_tests(kernel_tests DISCOVERY_MODE PRE_TEST)

add_test(NAME OpenClBackend.HasNoRacesOrStrayAccessesUnderOclgrind
    COMMAND ${OCLGRIND} --data-races --uniform-writes --check-api --max-wgsize 32 --build-options -cl-opt-disable
            $<TARGET_FILE:kernel_tests> --gtest_filter=*OnSmallFrames)
# Oclgrind reports to the terminal and leaves the exit status alone.
set_tests_properties(OpenClBackend.HasNoRacesOrStrayAccessesUnderOclgrind PROPERTIES
    FAIL_REGULAR_EXPRESSION "Invalid|data race|divergence|Oclgrind - ")
