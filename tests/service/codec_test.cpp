#include <png.h>
#include <tiffio.h>

#include "kernels/host.hpp"
#include "service/codec/decode.hpp"
#include "service/codec/image_header.hpp"
#include "tests/support/files.hpp"
#include "tests/support/picture_forms.hpp"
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
    TiffPage page{cv::Mat3b({2, 1}, {{'a', 'b', 'c'}, {'d', 'e', 'f'}}),
                  {{TIFFTAG_ORIENTATION, ORIENTATION_BOTRIGHT}}};
    EXPECT_EQ(pixels_of(tiff_file({page})), "cbafed");
    page.tags[TIFFTAG_PLANARCONFIG] = PLANARCONFIG_SEPARATE;
    EXPECT_EQ(pixels_of(tiff_file({page})), "cbafed");
}

TEST(Decode, ZerosBeforeRestartMarkersChangeNoPixel) {
    // NOLINTBEGIN(concurrency-mt-unsafe): TurboJPEG has no other way to ask for restart markers
    setenv("TJ_RESTART", "1", 1);
    const std::string clean = stone_file(7, ".jpg");
    unsetenv("TJ_RESTART");
    // NOLINTEND(concurrency-mt-unsafe)
    for (std::size_t zeros = 1; zeros < 20; ++zeros) {
        std::string padded = clean;
        for (const char* marker : {"\xff\xd0", "\xff\xd1", "\xff\xd2", "\xff\xd9"}) {
            padded.insert(padded.find(marker), zeros, '\0');
        }
        EXPECT_EQ(pixels_of(padded), pixels_of(clean)) << zeros;
    }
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
    const std::string palette = "aaA\0bbB\0"s;
    EXPECT_EQ(pixels_of(bmp(3, 1, 1, 0, palette + "\xa0\0\0\0"s, 4)), "bbBaaAbbB");
    EXPECT_EQ(pixels_of(bmp(3, 2, 8, 1, palette + "\2\1\0\0\0\3\1\0\1\0\0\1"s, 12)), "bbBaaAbbBbbBbbBaaA");
    EXPECT_EQ(pixels_of(bmp(3, 1, 4, 2, palette + "\3\x10\0\1"s, 4)), "bbBaaAbbB");
    EXPECT_THAT(fault_of(bmp(3, 1, 8, 1, palette + "\4\1\0\1"s, 4)), HasSubstr("run lengths"));
    EXPECT_THAT(fault_of(bmp(3, 2, 8, 1, palette + "\3\1\0\0"s, 4)), HasSubstr("run lengths"));
    EXPECT_THAT(fault_of(bmp(1, 1, 8, 0, palette + "\2\0\0\0"s, 4)), HasSubstr("the 2 of its palette"));
    EXPECT_THAT(fault_of(bmp(1, 1, 32, 3,
                             "\0\0\xf0\x0f\0\xff\0\0\xff\0\0\0"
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

/// What `pixels_of` should give for a PNG's samples.
std::string meaning_of(const cv::Mat& samples, const PngForm& form) {
    cv::Mat1i values;
    samples.reshape(1, samples.rows * samples.cols).convertTo(values, CV_32S);
    std::string pixels;
    for (int pixel = 0; pixel < values.rows; ++pixel) {
        for (const int channel : {2, 1, 0}) {
            const int value = values(pixel, values.cols < 3 ? 0 : channel);
            pixels += static_cast<char>(!form.palette.empty()
                                            ? form.palette.at(static_cast<std::size_t>(value))[channel]
                                        : form.bits == 16 ? value >> 8
                                                          : value * 255 / ((1 << form.bits) - 1));
        }
    }
    return pixels;
}

TEST(Decode, EveryKindOfPngGivesItsStoredValues) {
    const std::vector<std::tuple<int, int, std::vector<int>>> kinds{
        {PNG_COLOR_TYPE_GRAY, 1, {1, 2, 4, 8, 16}},
        {PNG_COLOR_TYPE_PALETTE, 1, {1, 2, 4, 8}},
        {PNG_COLOR_TYPE_GRAY_ALPHA, 2, {8, 16}},
        {PNG_COLOR_TYPE_RGB, 3, {8, 16}},
        {PNG_COLOR_TYPE_RGBA, 4, {8, 16}}};
    for (const auto& [type, channels, depths] : kinds) {
        for (const int bits : depths) {
            cv::Mat samples(11, 13, CV_MAKETYPE(bits == 16 ? CV_16U : CV_8U, channels));
            cv::randu(samples, cv::Scalar::all(0), cv::Scalar::all(1 << bits));
            PngForm form{.colour_type = type, .bits = bits, .gamma = 2.5};
            if (type == PNG_COLOR_TYPE_PALETTE) {
                form.palette.resize(std::size_t{1} << bits);
                cv::randu(form.palette, cv::Scalar::all(0), cv::Scalar::all(256));
            }
            for (int variant = 0; variant < (channels % 2 == 0 ? 2 : 6); ++variant) {
                form.is_interlaced = variant % 2 == 1;
                form.transparent = variant / 2 - 1;
                EXPECT_EQ(pixels_of(png_file(samples, form), {SingleChannel::grey, 16}),
                          meaning_of(samples, form))
                    << type << ' ' << bits << ' ' << variant;
            }
        }
    }
}

TEST(Decode, EveryFilterOfPngIsUndoneAtEveryWidth) {
    for (const int filter :
         {PNG_FILTER_NONE, PNG_FILTER_SUB, PNG_FILTER_UP, PNG_FILTER_AVG, PNG_FILTER_PAETH}) {
        for (const auto& [type, channels] :
             {std::pair(PNG_COLOR_TYPE_GRAY, 1), std::pair(PNG_COLOR_TYPE_RGB, 3)}) {
            for (int width = 1; width < 50; ++width) {
                cv::Mat samples(4, width, CV_8UC(channels));
                cv::randu(samples, cv::Scalar::all(0), cv::Scalar::all(256));
                const PngForm form{.colour_type = type, .filters = filter};
                ASSERT_EQ(pixels_of(png_file(samples, form), {SingleChannel::grey}),
                          meaning_of(samples, form))
                    << filter << ' ' << channels << ' ' << width;
            }
        }
    }
}

TEST(Decode, AnyChangedByteOfAPngIsAFault) {
    const std::string whole = stone_file(7, ".png");
    // The last chunk holds no data, and newer releases of libpng let its checksum pass.
    for (std::size_t at = 0; at < whole.size() - 4; ++at) {
        std::string changed = whole;
        changed[at] ^= 4;
        EXPECT_THAT(fault_of(changed), testing::StartsWith("un")) << at;
    }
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

TEST(Decode, APictureKeepsItsMosaicWithoutACopy) {
    const auto file = std::make_shared<std::string>("P5 3 3 255\nrgrgbgrgr");
    const Bytes samples = bytes_of(*file).last(9);
    for (const Payload& payload :
         {Payload{file, bytes_of(*file)}, Payload{file, samples, PayloadFormat::bayer_rg8, {3, 3}, 3}}) {
        const Mosaic mosaic = decode(payload, {SingleChannel::bayer_rg}, allocate_pages).mosaic.value();
        EXPECT_EQ(mosaic.owner, file);
        EXPECT_EQ(mosaic.top_row, samples.data());
        EXPECT_EQ(text_of(demosaic(mosaic, allocate_pages).view.bytes()),
                  pixels_of(payload, {SingleChannel::bayer_rg}));
    }
    EXPECT_FALSE(decode({file, bytes_of(*file)}, {SingleChannel::grey}, allocate_pages).mosaic);
}

}  // namespace
}  // namespace oresight::test
