add_library(oresight_capture
    arrivals.cpp claims.cpp folder_events.cpp folder_scan.cpp folder_watcher.cpp frame_connection.cpp
    frame_files.cpp frame_header.cpp frame_socket.cpp recording.cpp reply_channel.cpp sender_stream.cpp
    shared_buffers.cpp volume_watch.cpp)
target_link_libraries(oresight_capture PUBLIC oresight_codec oresight_net PRIVATE PkgConfig::xxhash)
