add_library(oresight_tools
    bench.cpp check.cpp devices.cpp explain.cpp export.cpp frame_sender.cpp image.cpp output.cpp query.cpp
    recipe_fit.cpp recipe_text.cpp record.cpp replay.cpp report.cpp result_printer.cpp send.cpp simulate.cpp teach.cpp
    tradeoff.cpp
    bench/lane_cases.cpp bench/live_cases.cpp bench/opencv_peer.cpp bench/stage_cases.cpp bench/timing.cpp
    bench/workload.cpp)
target_link_libraries(oresight_tools
    PUBLIC oresight_daemon oresight_explain oresight_simulation oresight_teach
    PRIVATE oresight_modbus Boost::headers)

add_executable(oresight main.cpp)
target_link_libraries(oresight PRIVATE oresight_tools CLI11::CLI11)
set_target_properties(oresight PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(ORESIGHT_PEERS)
    add_subdirectory(bench/peers)
endif()
