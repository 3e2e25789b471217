add_library(oresight_tools
    bench.cpp check.cpp devices.cpp export.cpp frame_sender.cpp output.cpp query.cpp recipe_fit.cpp replay.cpp
    recipe_text.cpp send.cpp teach.cpp explain.cpp layers.cpp record.cpp report.cpp result_printer.cpp tradeoff.cpp simulate.cpp
    bench/lane_cases.cpp bench/live_cases.cpp bench/opencv_peer.cpp bench/timing.cpp bench/workload.cpp)
target_link_libraries(oresight_tools PUBLIC oresight_daemon oresight_simulation oresight_teach PRIVATE opencv Boost::headers)

add_executable(oresight main.cpp)
target_link_libraries(oresight PRIVATE oresight_tools CLI11::CLI11)
set_target_properties(oresight PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(ORESIGHT_PEERS)
    add_subdirectory(bench/peers)
endif()
