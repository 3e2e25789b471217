add_library(oresight_codec
    bmp.cpp decode.cpp formats.cpp frame_file.cpp image_header.cpp jpeg.cpp jpeg_from_blocks.cpp jpeg_padding.cpp mask.cpp matrix.cpp
    plain_png.cpp png.cpp ppm.cpp samples.cpp tiff.cpp tiff_file.cpp)
target_link_libraries(oresight_codec PUBLIC opencv oresight_domain
    PRIVATE Boost::headers PkgConfig::isal PkgConfig::jpeg PkgConfig::png PkgConfig::tiff PkgConfig::turbojpeg)
