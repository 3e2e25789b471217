add_library(oresight_tools
    cli/bench.cpp cli/check.cpp cli/devices.cpp cli/explain.cpp cli/export.cpp cli/frame_sender.cpp cli/image.cpp
    cli/output.cpp cli/query.cpp cli/recipe_text.cpp cli/record.cpp cli/replay.cpp
    cli/result_printer.cpp cli/send.cpp cli/simulate.cpp cli/teach.cpp
    bench/lane_cases.cpp bench/live_cases.cpp bench/opencv_peer.cpp bench/stage_cases.cpp bench/timing.cpp
    bench/workload.cpp)
target_link_libraries(oresight_tools
    PUBLIC oresight_daemon oresight_explain oresight_report oresight_simulation oresight_teach
    PRIVATE oresight_modbus Boost::headers)

add_executable(oresight cli/main.cpp)
target_link_libraries(oresight PRIVATE oresight_tools CLI11::CLI11)
set_target_properties(oresight PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(ORESIGHT_PEERS)
    add_subdirectory(bench/peers)
endif()
