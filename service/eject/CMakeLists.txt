add_library(oresight_eject handshake.cpp policy.cpp)
target_link_libraries(oresight_eject PUBLIC oresight_domain)
