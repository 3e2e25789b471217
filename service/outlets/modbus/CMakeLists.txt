add_library(oresight_modbus modbus_port.cpp registers.cpp request.cpp)
target_link_libraries(oresight_modbus PUBLIC oresight_outlets PRIVATE PkgConfig::modbus)
