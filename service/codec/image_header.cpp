#include "service/codec/image_header.hpp"

#include <algorithm>

namespace oresight {

std::size_t ImageBytes::read(std::size_t offset, std::span<std::uint8_t> into) const {
    if (offset >= size_) return 0;
    into = into.first(std::min(into.size(), size_ - offset));
    if (file_ != nullptr) return read_frame_bytes(*file_, offset, into);
    std::ranges::copy(memory_.subspan(offset, into.size()), into.begin());
    return into.size();
}

std::size_t ImageBytes::try_read(std::size_t offset, std::span<std::uint8_t> into) const try {
    return read(offset, into);
} catch (const FrameError&) {
    return 0;
}

bool ImageBytes::has_near_end(std::string_view marker) const {
    const std::size_t count = std::min<std::size_t>(size_, 4096);
    return slice(size_ - count, count).find(marker) != std::string::npos;
}

std::string ImageBytes::slice(std::size_t offset, std::size_t count) const {
    count = std::min(count, size_);
    std::string part(count, '\0');
    part.resize(read(offset, {reinterpret_cast<std::uint8_t*>(part.data()), count}));
    return part;
}

ImageView PlainRows::view(const std::uint8_t* file, Size size) const {
    const ImageView stored{file + first_byte, static_cast<std::ptrdiff_t>(stride), size, order};
    return is_bottom_up ? stored.upside_down() : stored;
}

Size checked_frame_size(std::int64_t width, std::int64_t height) {
    if (width > max_frame_side || height > max_frame_side) {
        throw FrameError(FaultCode::too_large, "{}x{} pixels, and the limit is {} a side", width, height,
                         max_frame_side);
    }
    if (width < 1 || height < 1) {
        throw FrameError(FaultCode::unreadable, "it claims {}x{} pixels", width, height);
    }
    return {static_cast<int>(width), static_cast<int>(height)};
}

}  // namespace oresight
