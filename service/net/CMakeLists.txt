add_library(oresight_net address.cpp server.cpp sockets.cpp)
target_link_libraries(oresight_net PUBLIC oresight_core Boost::headers)
