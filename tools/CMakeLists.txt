# What the commands share with the benchmarks against peers.
add_library(oresight_tools
    cli/frame_sender.cpp cli/output.cpp
    bench/lane_cases.cpp bench/layers.cpp
    bench/live_cases.cpp bench/opencv_peer.cpp bench/stage_cases.cpp bench/timing.cpp
    bench/workload.cpp)
target_link_libraries(oresight_tools PUBLIC oresight_daemon oresight_explain oresight_simulation)

add_executable(oresight
    cli/command_line.cpp cli/main.cpp cli/recipe_text.cpp cli/replay_recording.cpp cli/replay_shots.cpp
    cli/result_printer.cpp cli/shared_options.cpp cli/teach_report.cpp
    cli/bench.cpp cli/cameras.cpp cli/check.cpp cli/devices.cpp cli/explain.cpp cli/export.cpp cli/image.cpp cli/pulse.cpp
    cli/query.cpp cli/record.cpp cli/replay.cpp cli/report.cpp cli/send.cpp cli/serve.cpp cli/simulate.cpp cli/sorter.cpp
    cli/teach.cpp)
target_link_libraries(oresight PRIVATE oresight_tools oresight_modbus oresight_report oresight_teach CLI11::CLI11)
set_target_properties(oresight PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(ORESIGHT_PEERS)
    add_subdirectory(bench/peers)
endif()
