#pragma once

#include <optional>
#include <string>

#include "kernels/image.hpp"
#include "service/base/files.hpp"
#include "service/domain/fault.hpp"

namespace oresight {

/// An image file's bytes, in memory or still in the file.
class ImageBytes {
public:
    explicit ImageBytes(Bytes memory) : memory_(memory), size_(memory.size()) {}
    ImageBytes(const FileDescriptor& file, std::size_t size) : file_(&file), size_(size) {}

    [[nodiscard]] std::size_t size() const { return size_; }
    /// Returns how much of `into` it could fill.
    std::size_t read(std::size_t offset, std::span<std::uint8_t> into) const;
    /// For callbacks, since an exception must not cross a C library. A failure reads nothing.
    std::size_t try_read(std::size_t offset, std::span<std::uint8_t> into) const;
    /// Some cameras pad a file to a block, so its last marker need not be its last bytes.
    [[nodiscard]] bool has_near_end(std::string_view marker) const;
    /// Shorter than `count` at the end of the file.
    [[nodiscard]] std::string slice(std::size_t offset, std::size_t count) const;

private:
    Bytes memory_;
    const FileDescriptor* file_ = nullptr;
    std::size_t size_;
};

enum class ImageFormat { bmp, png, jpeg, tiff, ppm };

/// With its dot.
std::string_view extension_of(ImageFormat format);

/// Rows of 8-bit colour pixels that can be read as the file holds them.
struct PlainRows {
    std::size_t first_byte = 0;
    std::size_t stride = 0;
    bool is_bottom_up = false;
    ChannelOrder order = ChannelOrder::bgr;

    [[nodiscard]] ImageView view(const std::uint8_t* file, Size size) const;
};

struct ImageHeader {
    ImageFormat format = ImageFormat::bmp;
    Size size;
    bool is_single_channel = false;
    bool has_16_bits = false;
    /// False where the file ends before its picture does.
    bool is_whole = true;
    std::optional<PlainRows> plain_rows;
    /// The same for one channel.
    std::optional<PlainRows> single_rows;
};

/// Reads no pixels. Throws `FrameError` for what is damaged, too large or of a form that cannot be read
/// exactly.
ImageHeader read_header(const ImageBytes& bytes);

inline FrameError ends_within_header() {
    return {FaultCode::unreadable, "the file ends within its header"};
}

/// Throws `FrameError` unless both sides are from 1 to `max_frame_side`.
Size checked_frame_size(std::int64_t width, std::int64_t height);

}  // namespace oresight
