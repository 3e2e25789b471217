#include "service/codec/tiff_file.hpp"

#include <algorithm>
#include <vector>

namespace oresight {

struct TiffFile::Page {
    toff_t offset = 0;
    std::uint64_t width = 0;
    std::uint64_t height = 0;
    /// The file calls it a thumbnail, or another page's transparency.
    bool is_accessory = false;
};

struct TiffFile::Callbacks {
    static TiffFile& of(void* self) { return *static_cast<TiffFile*>(self); }

    static tmsize_t read(thandle_t self, void* into, tmsize_t count) {
        TiffFile& file = of(self);
        const std::size_t got = file.bytes_.try_read(
            file.position_, {static_cast<std::uint8_t*>(into), static_cast<std::size_t>(count)});
        file.position_ += got;
        return static_cast<tmsize_t>(got);
    }

    static toff_t seek(thandle_t self, toff_t offset, int from) {
        TiffFile& file = of(self);
        return file.position_ = offset + (from == SEEK_CUR   ? file.position_
                                          : from == SEEK_END ? file.bytes_.size()
                                                             : 0);
    }

    static toff_t size(thandle_t self) { return of(self).bytes_.size(); }

    static int note_error(TIFF* /*tiff*/, void* self, const char* /*module*/, const char* format,
                          va_list arguments) {
        auto& error = of(self).error_;
        return std::vsnprintf(error.data(), error.size(), format, arguments) >= 0 ? 1 : 0;
    }

    /// Most warnings are about tags. These decompressors only warn of damage, and make up pixels.
    static int note_warning(TIFF* tiff, void* self, const char* module, const char* format,
                            va_list arguments) {
        const std::string_view from = module != nullptr ? module : "";
        if (from == "JPEGLib" || from == "LibJpeg" || from == "PackBitsDecode" || from.starts_with("Fax") ||
            std::string_view(format).starts_with("Improper JPEG strip")) {
            of(self).has_bad_data_ = true;
            return note_error(tiff, self, module, format, arguments);
        }
        return 1;
    }
};

TiffFile::TiffFile(const ImageBytes& bytes) : bytes_(bytes) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                   TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), Callbacks::note_error, this);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), Callbacks::note_warning, this);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), tmsize_t{2} << 30U);
    tiff_.reset(TIFFClientOpenExt(
        "TIFF", "rm", this, Callbacks::read, [](thandle_t, void*, tmsize_t) { return tmsize_t{-1}; },
        Callbacks::seek, [](thandle_t) { return 0; }, Callbacks::size, nullptr, nullptr, options.get()));
    require(tiff_ != nullptr);
    turn_to_full_picture();
}

bool TiffFile::is_whole() const {
    const std::uint32_t parts =
        TIFFIsTiled(get()) != 0 ? TIFFNumberOfTiles(get()) : TIFFNumberOfStrips(get());
    for (std::uint32_t part = 0; part < parts; ++part) {
        const std::uint64_t count = TIFFGetStrileByteCount(get(), part);
        if (count == 0 || TIFFGetStrileOffset(get(), part) + count > bytes_.size()) return false;
    }
    return true;
}

void TiffFile::require(bool succeeded) const {
    if (!succeeded || has_bad_data_) {
        throw FrameError(FaultCode::unreadable, "the TIFF is damaged: {}", error_.data());
    }
}

TiffFile::Page TiffFile::this_page() const {
    return {TIFFCurrentDirOffset(get()), tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
            tag<std::uint32_t>(TIFFTAG_IMAGELENGTH),
            (tag<std::uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0};
}

std::vector<TiffFile::Page> TiffFile::list_pages() const {
    constexpr std::size_t most_pages = 32;
    std::vector pages{this_page()};
    // Some cameras hang the full picture below its thumbnail.
    std::uint16_t count = 0;
    const toff_t* offsets = nullptr;
    if (pages.front().is_accessory) TIFFGetField(get(), TIFFTAG_SUBIFD, &count, &offsets);
    const std::vector<toff_t> children(offsets, offsets + count);

    const auto add = [&](int has_turned) {
        require(has_turned == 1);
        if (pages.size() == most_pages) {
            throw FrameError(FaultCode::unsupported, "a TIFF with more than {} pages; save one frame a file",
                             most_pages);
        }
        pages.push_back(this_page());
    };
    while (TIFFLastDirectory(get()) == 0) add(TIFFReadDirectory(get()));
    for (const toff_t child : children) add(TIFFSetSubDirectory(get(), child));
    return pages;
}

void TiffFile::turn_to_full_picture() {
    std::vector<Page> pages = list_pages();
    std::erase_if(pages, [](const Page& page) { return page.is_accessory; });
    if (pages.empty()) throw FrameError(FaultCode::unreadable, "the TIFF holds only a thumbnail");
    const Page full = std::ranges::max(pages, {}, [](const Page& page) { return page.width * page.height; });
    // Not every program marks its thumbnails.
    std::erase_if(pages, [&](const Page& page) {
        return 2 * page.width <= full.width && 2 * page.height <= full.height;
    });
    if (pages.size() > 1) {
        throw FrameError(FaultCode::unsupported, "a TIFF with {} pages; save one frame a file", pages.size());
    }
    if (full.offset != TIFFCurrentDirOffset(get())) require(TIFFSetSubDirectory(get(), full.offset) == 1);
}

}  // namespace oresight
