add_library(oresight_eject
    bank.cpp handshake.cpp planner.cpp policy.cpp row_clock.cpp schedule.cpp sightings.cpp
    valves/board.cpp valves/coupler.cpp valves/device_link.cpp valves/valve_driver.cpp)
target_link_libraries(oresight_eject PUBLIC oresight_domain oresight_net PRIVATE PkgConfig::modbus)
