// Files as cameras and editors really save them give the clean file's result, or a fault that names the
// cause.
#include <png.h>
#include <tiffio.h>

#include <opencv2/imgproc.hpp>

#include "tests/support/picture_forms.hpp"
#include "tests/system/line.hpp"

namespace oresight::test {
namespace {

using testing::Each;

using Files = std::vector<std::string>;

std::string bytes_in(const cv::Mat& samples) {
    return {samples.datastart, samples.dataend};
}

std::string file_of(const std::string& extension, const cv::Mat& pixels) {
    return encode(extension, {pixels.cols, pixels.rows}, pixels.type(), pixels.data);
}

class Formats : public Line {
protected:
    Formats() {
        const std::string pixels = stone_pixels(20);
        std::ranges::copy(pixels, bgr.data);
        cv::cvtColor(bgr, rgb, cv::COLOR_BGR2RGB);
        rgb.convertTo(twelve_bits, CV_16U, 16, 7);
        for (int level = 0; level < 256; ++level) {
            ramp.push_back(cv::Vec3b::all(cv::saturate_cast<uchar>(level)));
        }
    }

    Outcome run(const std::string& keys) {
        const Path recipe = folder.write("formats.yaml", stone_recipe + keys);
        return oresight({"replay", folder / "rec", "--recipe", recipe, "--backend", "cpu"});
    }

    /// For each file its sum, or its fault's message. The content decides the format, and not the name.
    Words judge(const Files& files, const std::string& keys = "") {
        remove_all(folder / "rec");
        for (std::size_t id = 0; id < files.size(); ++id) {
            folder.write(fmt::format("rec/front/{}.raw", id), files[id]);
        }
        const Outcome outcome = run("cameras: 1\n" + keys);
        if (outcome.out.empty()) return {outcome.err};
        Words found;
        for (const Json& result : outcome.lines()) {
            found.push_back(result.contains("message") ? result.value("message", "")
                                                       : result.at("sum").dump());
        }
        EXPECT_EQ(found.size(), files.size());
        return found;
    }

    /// What a sensor whose first row starts with red and green sees.
    [[nodiscard]] cv::Mat1b mosaic() const {
        cv::Mat1b samples(rgb.size());
        samples.forEach(
            [&](uchar& sample, const int* at) { sample = rgb(at[0], at[1])[at[0] % 2 + at[1] % 2]; });
        return samples;
    }

    cv::Mat3b bgr = cv::Mat3b(stone_size.height, stone_size.width);
    cv::Mat3b rgb;
    cv::Mat twelve_bits;
    std::vector<cv::Vec3b> ramp;
};

TEST_F(Formats, AMosaicWithAGreyPaletteIsStillAMosaic) {
    const Files files{file_of(".bmp", mosaic()), png_file(mosaic(), {PNG_COLOR_TYPE_PALETTE, 8, false, ramp}),
                      tiff_file({{mosaic(), {{TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_PALETTE}}}})};
    EXPECT_THAT(judge(files), Each(HasSubstr("set single_channel")));
    const Words sums = judge(files, "single_channel: bayer_rg");
    EXPECT_NE(sums.front(), "0");
    EXPECT_THAT(sums, Each(sums.front()));
    std::ranges::reverse(ramp);
    EXPECT_THAT(judge({png_file(255 - mosaic(), {PNG_COLOR_TYPE_PALETTE, 8, false, ramp})},
                      "single_channel: bayer_rg"),
                ElementsAre(sums.front()));
}

TEST_F(Formats, EachCameraHasItsOwnPattern) {
    cv::Mat mirrored;
    cv::flip(mosaic(), mirrored, 1);
    folder.write("rec/front/1.bmp", file_of(".bmp", mosaic()));
    folder.write("rec/back/1.bmp", file_of(".bmp", mirrored));
    const Json alike = run("single_channel: bayer_rg").lines().at(0);
    EXPECT_EQ(alike.at("sum_back"), 0);
    EXPECT_EQ(run("single_channel: bayer_rg\nback_single_channel: bayer_rg").lines().at(0), alike);
    const Json own = run("single_channel: bayer_rg\nback_single_channel: bayer_gr").lines().at(0);
    EXPECT_GT(own.at("sum_back"), 0);
    EXPECT_EQ(own.at("sum_back"), own.at("sum_front"));
}

TEST_F(Formats, ATiffGivesItsOneFullPictureInAnyLayout) {
    const cv::Mat small(8, 12, CV_8UC3, cv::Scalar());
    const TiffPage thumbnail{small, {{TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE}}};
    Files files{tiff_file({thumbnail, {rgb}}), tiff_file({{small}, {rgb}}), tiff_file({{rgb}, thumbnail})};
    const std::pair planar(TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE);
    for (const cv::Mat& colour : {cv::Mat(rgb), twelve_bits}) {
        cv::Mat clear;
        cv::merge(std::vector{colour, cv::Mat(colour.size(), colour.depth(), cv::Scalar())}, clear);
        for (const cv::Mat& samples : {colour, clear}) {
            TiffPage page{samples, {{TIFFTAG_TILEWIDTH, 64}, {TIFFTAG_TILELENGTH, 48}}};
            files.push_back(tiff_file({page}));
            page.tags.insert(planar);
            files.push_back(tiff_file({page}));
            files.push_back(tiff_file({{samples, {planar}}}));
        }
    }
    EXPECT_THAT(judge(files, "bit_depth: 12"), Each("200"));
    EXPECT_THAT(judge({tiff_file({thumbnail, {rgb}, {rgb}}), tiff_file({thumbnail})}),
                ElementsAre(HasSubstr("a TIFF with 2 pages"), HasSubstr("only a thumbnail")));
}

TEST_F(Formats, APpmHasItsOwnDepthAndMayEndItsHeaderAnyhow) {
    std::string wide = bytes_in(twelve_bits);
    for (std::size_t at = 0; at < wide.size(); at += 2) std::swap(wide[at], wide[at + 1]);
    Files files{"P6 96 64 4095\n" + wide};
    for (const char* end :
         {"#made by\n", " # made by\n", "\n# made\n# by\n", "#by\n\n", "#by\r\n", "\r\n", " \n"}) {
        files.push_back("P6 96 64 255"s + end + bytes_in(rgb));
    }
    for (const char* keys : {"", "bit_depth: 12", "bit_depth: 16"}) {
        EXPECT_THAT(judge(files, keys), Each("200")) << keys;
    }
}

TEST_F(Formats, ZerosBeforeAJpegMarkerArePaddingAndOtherBytesAreDamage) {
    const std::string jpeg = file_of(".jpg", bgr);
    const auto with = [&](std::size_t place, const std::string& bytes) {
        return std::string(jpeg).insert(place, bytes);
    };
    const std::string zeros(40, '\0');
    const std::size_t end = jpeg.size() - 2;
    const Words sums = judge({jpeg, with(end, zeros), with(jpeg.find("\xff\xdb"), zeros.substr(0, 1)),
                              with(jpeg.find("\xff\xc0"), zeros)});
    EXPECT_THAT(sums, Each(testing::AllOf(sums.front(), testing::MatchesRegex("[0-9]+"))));

    std::string tiff = tiff_file({{rgb, {{TIFFTAG_COMPRESSION, COMPRESSION_JPEG}}}});
    EXPECT_THAT(judge({tiff}), Each(testing::MatchesRegex("[0-9]+")));
    tiff.replace(tiff.find("\xff\xda") + 100, 2, "\xff\xd9");
    EXPECT_THAT(judge({with(end, std::string(40, 'x') + zeros), tiff,
                       jpeg.substr(0, end - 100) + std::string(50'000, '\0') + "\xff\xd9"}),
                Each(HasSubstr("is damaged")));
}

TEST_F(Formats, ABmpMayStateItsChannelMasks) {
    const auto masked = [&](const std::string& masks, const cv::Mat& pixels) {
        return bmp(pixels.cols, -pixels.rows, 24, 3, masks + bytes_in(pixels), 3 * pixels.cols * pixels.rows);
    };
    EXPECT_THAT(judge({masked("\0\0\xff\0\0\xff\0\0\xff\0\0\0"s, bgr),
                       masked("\xff\0\0\0\0\xff\0\0\0\0\xff\0"s, rgb)}),
                Each("200"));
}

TEST_F(Formats, AMaskHidesWhatItSeemsToOrIsRefused) {
    const auto with_mask = [&](const std::string& mask) {
        folder.write("mask", mask);
        return judge({stone_file(20)}, "mask: mask").at(0);
    };
    // It hides a quarter of the ore.
    const auto mask = [&](int type, const cv::Scalar& hidden, const cv::Scalar& kept) {
        cv::Mat pixels(bgr.size(), type, kept);
        pixels.colRange(0, 25) = hidden;
        return pixels;
    };
    EXPECT_EQ(with_mask(file_of(".png", mask(CV_16UC1, 0, 1))), "150");
    EXPECT_EQ(with_mask(png_file(mask(CV_8UC1, 0, 255), {.transparent = 0})), "150");
    cv::Mat soft;
    cv::GaussianBlur(mask(CV_8UC1, 0, 255), soft, {5, 5}, 0);
    EXPECT_EQ(with_mask(file_of(".png", soft)), "170");

    cv::Mat nearly = mask(CV_8UC1, 1, 255);
    EXPECT_THAT(with_mask(file_of(".png", nearly)), HasSubstr("it hides nothing"));
    nearly.col(0) = 0;
    EXPECT_THAT(with_mask(file_of(".png", nearly)), HasSubstr("nearly black"));
    const cv::Mat clear = mask(CV_8UC4, {255, 255, 255, 0}, cv::Scalar::all(255));
    for (const std::string& file :
         {file_of(".png", clear), file_of(".bmp", clear), tiff_file({{mask(CV_8UC2, {255, 0}, {255, 255})}}),
          png_file(mask(CV_8UC1, 200, 255), {.transparent = 200}),
          png_file(mask(CV_8UC1, 200, 255), {PNG_COLOR_TYPE_PALETTE, 8, false, ramp, 200})}) {
        EXPECT_THAT(with_mask(file), HasSubstr("transparent"));
    }
}

TEST_F(Formats, RawFilesAreReadAsTheRecipeSays) {
    const std::string raw =
        "frame: {width: 96, height: 64}\nbit_depth: 12\nsingle_channel: bayer_rg\nraw_format: ";
    EXPECT_THAT(judge({bytes_in(bgr)}), Each(HasSubstr("raw_format")));
    EXPECT_THAT(
        judge({bytes_in(bgr), bytes_in(bgr).replace(0, 2, "BM"), stone_file(20), bytes_in(bgr) + "?"},
              raw + "bgr8"),
        ElementsAre("200", "200", "200", HasSubstr("18433 bytes, and a raw bgr8 frame of 96x64 has 18432")));
    EXPECT_THAT(judge({bytes_in(twelve_bits)}, raw + "rgb16"), Each("200"));
    const Words sums = judge({bytes_in(mosaic()), file_of(".bmp", mosaic())}, raw + "mono8");
    EXPECT_EQ(sums.at(0), sums.at(1));

    // With no header to call it whole, it must not wait for the pair's timeout.
    folder.write("recipe.yaml", stone_recipe + raw + "rgb8");
    start_with(watching);
    for (const char* name : {"in/front/1.raw", "in/back/1.RGB"}) folder.write(name, bytes_in(rgb));
    EXPECT_EQ(brief(subscriber().next()), "1 accept 400");
}

}  // namespace
}  // namespace oresight::test
