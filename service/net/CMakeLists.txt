add_library(oresight_net address.cpp admission.cpp connection.cpp listener.cpp server.cpp)
target_link_libraries(oresight_net PUBLIC oresight_domain Boost::headers)
