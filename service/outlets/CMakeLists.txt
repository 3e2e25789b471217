add_library(oresight_outlets status.cpp results/conversation.cpp results/results_port.cpp)
target_link_libraries(oresight_outlets PUBLIC oresight_eject oresight_health oresight_net oresight_shifts oresight_store)

add_subdirectory(modbus)
add_subdirectory(mqtt)
add_subdirectory(web)
