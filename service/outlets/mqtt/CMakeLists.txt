add_library(oresight_mqtt bookmark.cpp hang_ups.cpp negotiation.cpp publisher.cpp session.cpp settings.cpp)
target_link_libraries(oresight_mqtt PUBLIC oresight_outlets PRIVATE PkgConfig::mosquitto)
