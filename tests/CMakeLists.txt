find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(fuzz)

# Test code spends its time in the product, and compiles three times faster without optimisation.
add_compile_options(-O0)

add_library(test_support support/picture_forms.cpp support/pictures.cpp support/reference.cpp support/reference_stages.cpp)
target_link_libraries(test_support PUBLIC oresight_codec GTest::gmock_main PkgConfig::png PkgConfig::tiff)
target_compile_definitions(test_support PUBLIC SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
set_source_files_properties(support/reference.cpp support/reference_stages.cpp kernels/random_case.cpp
    service/pieces_test.cpp PROPERTIES COMPILE_OPTIONS -O2)

add_executable(kernel_tests
    kernels/backends_test.cpp kernels/helper_pool_test.cpp kernels/random_case.cpp kernels/stages_test.cpp)
target_link_libraries(kernel_tests PRIVATE test_support hwy::hwy)

add_executable(service_tests
    service/age_test.cpp service/arrivals_test.cpp service/backlog_test.cpp service/bank_test.cpp service/codec_test.cpp
    service/config_test.cpp service/eject_test.cpp service/lane_test.cpp service/monitor_test.cpp
    service/pairing_test.cpp service/pieces_test.cpp service/pixel_format_test.cpp service/trigger_matcher_test.cpp
    service/recipe_test.cpp service/recorder_test.cpp service/right_of_way_test.cpp service/row_clock_test.cpp
    service/shifts_test.cpp service/shots_test.cpp service/sorting_test.cpp service/text_test.cpp service/valve_board_test.cpp
    service/device_crew_test.cpp)
target_link_libraries(service_tests test_support oresight_daemon oresight_simulation SQLiteCpp)

add_library(faulty_layer MODULE system/faulty_layer.cpp)

# For LD_PRELOAD. They run before a sanitizer's library is ready, so they are built without it.
foreach(module early_threads other_volume slow_checkpoints slow_files)
    add_library(${module} MODULE system/preload/${module}.cpp)
    target_compile_options(${module} PRIVATE -fno-sanitize=all)
    target_link_options(${module} PRIVATE -fno-sanitize=all)
endforeach()
target_link_libraries(slow_checkpoints PRIVATE sqlite3)

find_library(FAKETIME faketimeMT NAMES libfaketimeMT.so.1 PATH_SUFFIXES faketime REQUIRED)

add_library(system_support system/browser.cpp system/line.cpp system/plant_systems.cpp system/process.cpp system/slow_folder.cpp)
target_link_libraries(system_support PUBLIC test_support oresight_sources oresight_simulation PkgConfig::modbus)
add_dependencies(system_support oresight slow_files)
target_compile_definitions(system_support PUBLIC ORESIGHT_PROGRAM="$<TARGET_FILE:oresight>"
    PRIVATE SLOW_FILES="$<TARGET_FILE:slow_files>")

# Its registers have everyday names.
set_source_files_properties(system/modbus_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_executable(system_tests
    system/crash_debris_test.cpp system/formats_test.cpp system/names_test.cpp system/pieces_test.cpp
    system/drawn_feed.cpp system/set_up_test.cpp system/taught_colours_test.cpp system/teaching_test.cpp
    system/age_test.cpp system/hung_share_test.cpp system/pairs_test.cpp system/signals_test.cpp
    system/slow_disk_test.cpp system/state_test.cpp system/upgrade_test.cpp
    system/commands_test.cpp system/compress_test.cpp
    system/commissioning_test.cpp system/durability_test.cpp system/field_faults_test.cpp
    system/health_test.cpp system/http_test.cpp system/image_test.cpp system/limits_test.cpp system/modbus_test.cpp
    system/mqtt_test.cpp system/nozzles_test.cpp system/operation_test.cpp system/plant_test.cpp
    system/page_test.cpp system/report_test.cpp system/sockets_test.cpp system/streams_test.cpp system/watch_test.cpp
    system/labelled_feed_test.cpp)
target_link_libraries(system_tests PRIVATE system_support SQLiteCpp)
add_dependencies(system_tests early_threads example_grabber faulty_layer other_volume slow_checkpoints)
target_compile_definitions(system_tests PRIVATE
    EARLY_THREADS="$<TARGET_FILE:early_threads>"
    OTHER_VOLUME="$<TARGET_FILE:other_volume>"
    SLOW_CHECKPOINTS="$<TARGET_FILE:slow_checkpoints>"
    EXAMPLE_GRABBER="$<TARGET_FILE:example_grabber>"
    FAKETIME_LIBRARY="${FAKETIME}"
    FAULTY_LAYER="$<TARGET_FILE:faulty_layer>")

if(NOT TARGET PkgConfig::aravis)
    message(FATAL_ERROR "The tests need Aravis; see tools/setup.sh.")
endif()
add_executable(camera_tests cameras/frames_test.cpp cameras/main.cpp cameras/set_up_test.cpp)
target_link_libraries(camera_tests system_support)

# What a build without Aravis has in its place.
add_library(without_aravis OBJECT ../service/simulation/gige/no_rig.cpp ../service/sources/camera/no_aravis.cpp)
target_link_libraries(without_aravis PRIVATE oresight_domain)

# Not a part of CTest's run; see tools/soak.sh.
add_executable(soak
    cameras/main.cpp soak/belt.cpp soak/belts_soak.cpp soak/feeder.cpp soak/stones_soak.cpp soak/troubled_line.cpp)
target_link_libraries(soak system_support)
target_compile_options(soak PRIVATE -O1)

# Nor is this; see tools/live-bench.sh.
add_executable(live_bench bench/sorter_bench.cpp bench/verdict_latency.cpp)
target_link_libraries(live_bench system_support)
target_compile_options(live_bench PRIVATE -O1)

add_library(sanitizer_hooks OBJECT support/sanitizer_hooks.cpp)
target_link_libraries(sanitizer_hooks PRIVATE opencv)
if(CMAKE_CXX_FLAGS_DEBUG MATCHES "sanitize=(address|thread)")
    foreach(program oresight kernel_tests system_tests)
        target_link_libraries(${program} PRIVATE sanitizer_hooks)
    endforeach()
endif()

# Further arguments are the tests' properties.
function(add_tests_of program filter)
    gtest_discover_tests(${program} TEST_FILTER ${filter} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
        PROPERTIES ENVIRONMENT XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache ${ARGN})
endfunction()

# Fake cameras that wait for a core lose their triggers' rhythm, which no real one does.
add_tests_of(camera_tests * RUN_SERIAL ON)

add_tests_of(kernel_tests *)
add_tests_of(service_tests *)

# PoCL takes 20 s of a core to compile a GPU's kernels, and a device gets a minute to start.
set(needs_a_core *APickyGpu)
add_tests_of(system_tests ${needs_a_core} RUN_SERIAL ON)
add_tests_of(system_tests -${needs_a_core})

find_program(OCLGRIND oclgrind)
if(NOT OCLGRIND)
    message(NOTICE "Oclgrind is not installed, so the kernels are not checked for races. Debian 12 has it, and 13 does not.")
    return()
endif()

# Oclgrind cannot run some of the optimiser's output, and reports without changing the exit status.
function(add_oclgrind_test name filter build_options)
    add_test(NAME Oclgrind.${name}
        COMMAND ${OCLGRIND} --data-races --uniform-writes --check-api --num-threads 1 --max-errors 3
                --build-options "-cl-opt-disable ${build_options}" $<TARGET_FILE:kernel_tests> --gtest_filter=${filter})
endfunction()

# The stages' kernels are the same in every tuning for a GPU.
foreach(test TunedInspection/processor TunedInspection/gpu_on_host_memory TunedInspection/gpu TunedInspection/nvidia
             TunedStages/processor TunedStages/gpu)
    string(REPLACE / .*OnSmallFrames/ filter ${test})
    add_oclgrind_test(${test} */${filter} "")
    set_tests_properties(Oclgrind.${test} PROPERTIES
        FAIL_REGULAR_EXPRESSION "Invalid|data race|divergence|Oclgrind - |Running 0 tests")
endforeach()

# The tests above prove nothing unless they can fail. A fence orders one item's accesses, and waits for no other.
add_oclgrind_test(FindsAMissingBarrier */TunedInspection.*OnSmallFrames/gpu -Dbarrier=mem_fence)
set_tests_properties(Oclgrind.FindsAMissingBarrier PROPERTIES PASS_REGULAR_EXPRESSION "data race at local memory")
