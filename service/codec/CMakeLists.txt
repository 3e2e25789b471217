add_library(oresight_codec decode.cpp frame_file.cpp image_header.cpp matrix.cpp tiff.cpp)
target_link_libraries(oresight_codec PUBLIC opencv oresight_domain PRIVATE Boost::headers PkgConfig::tiff PkgConfig::turbojpeg)
