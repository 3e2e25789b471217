add_library(oresight_sources
    frame_files.cpp frame_layout.cpp name_advice.cpp name_guess.cpp
    folder/arrivals.cpp folder/folder_events.cpp folder/folder_scan.cpp folder/folder_watcher.cpp
    folder/judged_files.cpp folder/name_watch.cpp folder/volume_watch.cpp
    recording/recording.cpp
    socket/answers.cpp socket/frame_connection.cpp socket/frame_header.cpp socket/frame_socket.cpp
    socket/reply_channel.cpp socket/sender_stream.cpp socket/shared_buffers.cpp socket/stream_age.cpp)
target_link_libraries(oresight_sources PUBLIC oresight_codec oresight_net PRIVATE PkgConfig::xxhash)

add_subdirectory(camera)
