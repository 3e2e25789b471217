#pragma once

#include <tiffio.h>

#include <array>
#include <memory>

#include "service/codec/image_header.hpp"

namespace oresight {

/// An open TIFF, turned to its one full picture. Throws `FrameError` where it has several, or none.
class TiffFile {
public:
    explicit TiffFile(const ImageBytes& bytes);
    TiffFile(const TiffFile&) = delete;
    TiffFile& operator=(const TiffFile&) = delete;

    [[nodiscard]] TIFF* get() const { return tiff_.get(); }

    template <typename Value = std::uint16_t>
    [[nodiscard]] Value tag(std::uint32_t number) const {
        Value value{};
        TIFFGetFieldDefaulted(get(), number, &value);
        return value;
    }

    [[nodiscard]] bool is_whole() const;

    /// Throws `FrameError` unless a call succeeded and no decompressor has complained.
    void require(bool succeeded) const;

private:
    struct Page;
    struct Callbacks;

    [[nodiscard]] Page this_page() const;
    [[nodiscard]] std::vector<Page> list_pages() const;
    void turn_to_full_picture();

    const ImageBytes& bytes_;
    std::size_t position_ = 0;
    std::array<char, 200> error_{};
    bool has_bad_data_ = false;
    std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

}  // namespace oresight
