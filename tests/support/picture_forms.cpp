#include "tests/support/picture_forms.hpp"

#include <png.h>
#include <tiffio.h>

#include "tests/support/files.hpp"

namespace oresight::test {
namespace {

void set_tags(TIFF* tiff, const TiffPage& page) {
    const cv::Mat& samples = page.samples;
    std::map tags = page.tags;
    tags.insert({{TIFFTAG_IMAGEWIDTH, samples.cols},
                 {TIFFTAG_IMAGELENGTH, samples.rows},
                 {TIFFTAG_BITSPERSAMPLE, samples.depth() == CV_8U ? 8 : 16},
                 {TIFFTAG_SAMPLESPERPIXEL, samples.channels()},
                 {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
                 {TIFFTAG_PHOTOMETRIC, samples.channels() < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB}});
    for (const auto& [tag, value] : tags) TIFFSetField(tiff, tag, value);
    const std::uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
    if (samples.channels() % 2 == 0) TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &alpha);
    if (tags[TIFFTAG_PHOTOMETRIC] != PHOTOMETRIC_PALETTE) return;
    std::vector<std::uint16_t> ramp(256);
    for (std::size_t level = 0; level < ramp.size(); ++level) {
        ramp[level] = static_cast<std::uint16_t>(level * 257);
    }
    TIFFSetField(tiff, TIFFTAG_COLORMAP, ramp.data(), ramp.data(), ramp.data());
}

void write_page(TIFF* tiff, const TiffPage& page) {
    set_tags(tiff, page);
    std::vector planes{page.samples};
    if (page.tags.contains(TIFFTAG_PLANARCONFIG)) cv::split(page.samples, planes);
    const bool is_tiled = page.tags.contains(TIFFTAG_TILEWIDTH);
    const cv::Size size = is_tiled
                              ? cv::Size(page.tags.at(TIFFTAG_TILEWIDTH), page.tags.at(TIFFTAG_TILELENGTH))
                              : page.samples.size();
    std::uint32_t number = 0;
    for (const cv::Mat& plane : planes) {
        cv::Mat padded;
        cv::copyMakeBorder(plane, padded, 0, size.height, 0, size.width, cv::BORDER_CONSTANT);
        for (int y = 0; y < plane.rows; y += size.height) {
            for (int x = 0; x < plane.cols; x += size.width) {
                const cv::Mat part = padded(cv::Rect({x, y}, size)).clone();
                (is_tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip)(tiff, number++, part.data,
                                                                          part.dataend - part.datastart);
            }
        }
    }
    TIFFWriteDirectory(tiff);
}

}  // namespace

std::string bmp(std::int32_t width, std::int32_t height, std::int32_t bits, std::int32_t compression,
                const std::string& rest, std::int32_t pixel_bytes) {
    const auto size = static_cast<std::int32_t>(54 + rest.size());
    const std::int32_t colours = bits <= 8 ? (size - 54 - pixel_bytes) / 4 : 0;
    const std::array fields{
        size,    0, size - pixel_bytes, 40, width, height, 1 + bits * 65536, compression, pixel_bytes, 0, 0,
        colours, 0};
    return "BM" + std::string(reinterpret_cast<const char*>(fields.data()), sizeof fields) + rest;
}

std::string png_file(const cv::Mat& samples, const PngForm& form) {
    std::string file;
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    const auto append = [](png_structp from, png_bytep bytes, std::size_t count) {
        *static_cast<std::string*>(png_get_io_ptr(from)) += text_of({bytes, count});
    };
    png_set_write_fn(png, &file, append, [](png_structp) {});
    png_set_IHDR(png, info, static_cast<png_uint_32>(samples.cols), static_cast<png_uint_32>(samples.rows),
                 form.bits, form.colour_type, form.is_interlaced ? PNG_INTERLACE_ADAM7 : PNG_INTERLACE_NONE,
                 0, 0);
    if (!form.palette.empty()) {
        png_set_PLTE(png, info, reinterpret_cast<png_const_colorp>(form.palette.data()),
                     static_cast<int>(form.palette.size()));
    }
    if (form.transparent >= 0) {
        const auto value = static_cast<png_uint_16>(form.transparent);
        const png_color_16 colour{0, value, value, value, value};
        std::vector<png_byte> alphas(value + 1U, 255);
        alphas.back() = 0;
        png_set_tRNS(png, info, alphas.data(), value + 1, form.palette.empty() ? &colour : nullptr);
    }
    if (form.filters != 0) png_set_filter(png, PNG_FILTER_TYPE_BASE, form.filters);
    if (form.gamma > 0) png_set_gAMA(png, info, form.gamma);
    std::vector<png_bytep> rows(static_cast<std::size_t>(samples.rows));
    for (std::size_t y = 0; y < rows.size(); ++y) rows[y] = samples.data + y * samples.step[0];
    png_set_rows(png, info, rows.data());
    png_write_png(png, info, PNG_TRANSFORM_PACKING | PNG_TRANSFORM_SWAP_ENDIAN, nullptr);
    png_destroy_write_struct(&png, &info);
    return file;
}

std::string tiff_file(const std::vector<TiffPage>& pages) {
    const Scratch folder;
    TIFF* tiff = TIFFOpen((folder / "a.tif").c_str(), "w");
    for (const TiffPage& page : pages) write_page(tiff, page);
    TIFFClose(tiff);
    return content_of(folder / "a.tif");
}

}  // namespace oresight::test
