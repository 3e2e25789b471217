#include <opencv2/core/hal/interface.h>
#include <tiffio.h>

#include "kernels/host.hpp"
#include "service/codec/decode.hpp"
#include "service/codec/image_header.hpp"
#include "tests/support/files.hpp"
#include "tests/support/pictures.hpp"

namespace oresight::test {
namespace {

using namespace std::string_literals;

/// As tight BGR rows.
std::string pixels_of(const Payload& payload, const Decoding& decoding = {}) {
    const Picture picture = decode(payload, decoding, allocate_pages);
    std::string pixels;
    for (int y = 0; y < picture.view.size.height; ++y) {
        pixels += text_of({picture.view.row(y), picture.view.row_bytes()});
    }
    for (std::size_t at = 0; at < pixels.size() && picture.view.order == ChannelOrder::rgb; at += 3) {
        std::swap(pixels[at], pixels[at + 2]);
    }
    return pixels;
}

std::string pixels_of(const std::string& file, const Decoding& decoding = {}) {
    return pixels_of({.bytes = bytes_of(file)}, decoding);
}

std::string fault_of(const std::string& file, const Decoding& decoding = {}) {
    try {
        pixels_of(file, decoding);
    } catch (const FrameError& error) {
        return fmt::format("{}: {}", name_of(error.fault().code), error.what());
    }
    return "no fault";
}

/// `rest` holds any masks or palette, then `pixel_bytes` of rows.
std::string bmp(std::int32_t width, std::int32_t height, std::int32_t bits, std::int32_t compression,
                const std::string& rest, std::int32_t pixel_bytes) {
    const auto size = static_cast<std::int32_t>(54 + rest.size());
    const std::int32_t colours = bits <= 8 ? (size - 54 - pixel_bytes) / 4 : 0;
    const std::array fields{
        size,    0, size - pixel_bytes, 40, width, height, 1 + bits * 65536, compression, pixel_bytes, 0, 0,
        colours, 0};
    return "BM" + std::string(reinterpret_cast<const char*>(fields.data()), sizeof fields) + rest;
}

std::string turned_tiff(bool is_planar) {
    const Scratch folder;
    TIFF* tiff = TIFFOpen((folder / "a.tif").c_str(), "w");
    const std::vector<std::pair<std::uint32_t, int>> tags{
        {TIFFTAG_IMAGEWIDTH, 1},
        {TIFFTAG_IMAGELENGTH, 2},
        {TIFFTAG_BITSPERSAMPLE, 8},
        {TIFFTAG_SAMPLESPERPIXEL, 3},
        {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB},
        {TIFFTAG_ORIENTATION, ORIENTATION_BOTRIGHT},
        {TIFFTAG_PLANARCONFIG, is_planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG}};
    for (const auto& [tag, value] : tags) TIFFSetField(tiff, tag, value);
    std::string samples = is_planar ? "adbecf" : "abcdef";
    for (std::size_t strip = 0; strip < (is_planar ? 3 : 1); ++strip) {
        TIFFWriteEncodedStrip(tiff, static_cast<std::uint32_t>(strip), &samples[2 * strip],
                              is_planar ? 2 : 6);
    }
    TIFFClose(tiff);
    return content_of(folder / "a.tif");
}

TEST(Decode, LosslessFormatsGiveTheSamePixels) {
    for (const char* extension : {".bmp", ".png", ".tif", ".ppm"}) {
        EXPECT_EQ(pixels_of(stone_file(7, extension)), stone_pixels(7)) << extension;
    }
    EXPECT_EQ(pixels_of("P6\n# a comment\n1 1 255\nabc"), "cba");
    EXPECT_EQ(pixels_of("P3 1 1 255 97 98 99\n"), "cba");
    EXPECT_EQ(pixels_of(encode(".png", {1, 1}, CV_8UC4, "abc")), "abc") << "alpha is ignored";
}

TEST(Decode, EveryCutOfAFileIsAFault) {
    for (const char* extension : {".bmp", ".png", ".tif", ".ppm", ".jpg"}) {
        const std::string whole = stone_file(7, extension);
        EXPECT_TRUE(read_header(ImageBytes(bytes_of(whole))).is_whole);
        for (std::size_t percent = 0; percent < 100; percent += 5) {
            EXPECT_THAT(fault_of(whole.substr(0, whole.size() * percent / 100)), testing::StartsWith("un"))
                << extension << percent;
        }
    }
}

TEST(Decode, OrientationTagsAreIgnored) {
    const std::string plain = stone_file(7, ".jpg");
    const std::string exif =
        "\xff\xe1\0\x22"
        "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"s;
    EXPECT_EQ(pixels_of(plain.substr(0, 2) + exif + plain.substr(2)), pixels_of(plain));
    EXPECT_EQ(pixels_of(turned_tiff(false)), "cbafed");
    EXPECT_EQ(pixels_of(turned_tiff(true)), "cbafed");
}

TEST(Decode, BmpFormsGiveTheirPixelsOrAreNamed) {
    EXPECT_EQ(pixels_of(bmp(1, 2, 24, 0, "abc.def.", 8)), "defabc");
    EXPECT_EQ(pixels_of(bmp(1, -2, 24, 0, "abc.def.", 8)), "abcdef");
    EXPECT_EQ(pixels_of(bmp(2, 1, 32, 0, "abc.def.", 8)), "abcdef");
    EXPECT_EQ(pixels_of(bmp(2, 1, 32, 3,
                            "\0\0\xff\0\0\xff\0\0\xff\0\0\0"
                            "abc.def."s,
                            8)),
              "abcdef");
    EXPECT_EQ(pixels_of(bmp(2, 1, 8, 0,
                            "abc\0"
                            "def\0\1\0\0\0"s,
                            4)),
              "defabc");
    EXPECT_THAT(fault_of(bmp(2, 1, 16, 0, "abcd", 4)), HasSubstr("unsupported: a BMP with 16 bits"));
    EXPECT_THAT(fault_of(bmp(1, 1, 32, 3,
                             "\0\0\0\xff\0\xff\0\0\xff\0\0\0"
                             "abc."s,
                             4)),
                HasSubstr("channel masks"));
    const auto version_5 = [](const std::string& colour_space, const std::string& pixels) {
        const std::string masks = "\0\0\xff\0\0\xff\0\0\xff\0\0\0\0\0\0\xff"s;
        return bmp(2, 1, 32, 3, masks + colour_space + std::string(64, '\0') + pixels, 8)
            .replace(14, 1, 1, 124);
    };
    EXPECT_EQ(pixels_of(version_5("BGRs", "abc\0def\0"s)), "abcdef");
    EXPECT_THAT(fault_of(version_5("BGRs", "abc.def!")),
                HasSubstr("unsupported: a BMP with transparent pixels"));
    EXPECT_THAT(fault_of(version_5("DEBM", "abc.def.")),
                HasSubstr("unsupported: a BMP with a colour profile"));
    EXPECT_THAT(fault_of(bmp(60000, 60000, 24, 0, "", 0)), HasSubstr("too_large: 60000x60000"));
}

TEST(Decode, SixteenBitsNeedADepth) {
    const std::array<std::uint16_t, 3> twelve_bits{'a' * 16, 'b' * 16 + 15, 'c' * 16};
    for (const char* extension : {".png", ".tif", ".ppm"}) {
        const std::string file = encode(extension, {1, 1}, CV_16UC3, twelve_bits.data());
        EXPECT_THAT(fault_of(file), HasSubstr("bit_depth"));
        EXPECT_THAT(fault_of(file, {.bit_depth = 10}), HasSubstr("too large for bit_depth"));
        EXPECT_EQ(pixels_of(file, {.bit_depth = 12}), "abc");
    }
}

TEST(Decode, OneChannelNeedsAMeaning) {
    for (const char* extension : {".bmp", ".png", ".tif", ".pgm"}) {
        const std::string file = encode(extension, {2, 1}, CV_8UC1, "ab");
        EXPECT_THAT(fault_of(file), HasSubstr("single_channel"));
        EXPECT_EQ(pixels_of(file, {SingleChannel::grey}), "aaabbb");
        EXPECT_THAT(fault_of(file, {SingleChannel::bayer_rg}), HasSubstr("3x3"));
    }
}

TEST(Decode, BayerPatternsHaveGenICamsNames) {
    const std::array<std::tuple<std::string, PayloadFormat, SingleChannel>, 4> patterns{
        {{"rgrgbgrgr", PayloadFormat::bayer_rg8, SingleChannel::bayer_rg},
         {"grgbgbgrg", PayloadFormat::bayer_gr8, SingleChannel::bayer_gr},
         {"gbgrgrgbg", PayloadFormat::bayer_gb8, SingleChannel::bayer_gb},
         {"bgbgrgbgb", PayloadFormat::bayer_bg8, SingleChannel::bayer_bg}}};
    for (const auto& [mosaic, format, meaning] : patterns) {
        const std::string flat = "bgrbgrbgrbgrbgrbgrbgrbgrbgr";
        EXPECT_EQ(pixels_of({nullptr, bytes_of(mosaic), format, {3, 3}, 3}), flat);
        EXPECT_EQ(pixels_of(encode(".png", {3, 3}, CV_8UC1, mosaic.data()), {meaning}), flat);
    }
}

}  // namespace
}  // namespace oresight::test
