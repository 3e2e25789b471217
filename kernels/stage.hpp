#pragma once

#include <chrono>
#include <variant>

#include "kernels/image.hpp"

namespace oresight {

enum class FilterKind { box, gaussian, sobel };

/// A convolution of each channel, with the borders replicated.
struct Filter {
    /// Two ways for a device to reach the same integers.
    enum class Form { separable, direct };

    FilterKind kind = FilterKind::gaussian;
    int size = 3;  ///< 3 or 5
    Form form = Form::separable;
};

/// Bilinear, with the centres of the pixels aligned.
struct Resize {
    Size size;
};

/// On one channel: 255 where the 3x3 Sobel gives abs(gx) + abs(gy) > `above`, else 0. The border is 0.
struct Edges {
    int above = 200;
};

/// An operation from one image to another with as many channels.
using Stage = std::variant<Filter, Resize, Edges>;

/// Borrowed rows of one or three channels, in the order in which memory holds them.
struct Raster {
    const std::uint8_t* first_row = nullptr;
    std::size_t stride = 0;
    Size size;
    int channels = bytes_per_pixel;

    [[nodiscard]] std::size_t row_bytes() const {
        return static_cast<std::size_t>(size.width) * static_cast<std::size_t>(channels);
    }
    [[nodiscard]] std::size_t tight_bytes() const {
        return row_bytes() * static_cast<std::size_t>(size.height);
    }
};

/// Every stage treats up and down alike, and red and blue, so a frame needs no turning first.
inline Raster as_stored(const ImageView& frame) {
    return {frame.bytes().data(), static_cast<std::size_t>(std::abs(frame.stride)), frame.size,
            frame.channels()};
}

/// The tight rows that `stage` makes of `input`, once they are at `first_row`.
inline Raster output_of(const Stage& stage, const Raster& input, const std::uint8_t* first_row = nullptr) {
    const auto* resize = std::get_if<Resize>(&stage);
    Raster output{first_row, 0, resize != nullptr ? resize->size : input.size, input.channels};
    output.stride = output.row_bytes();
    return output;
}

struct StageTimes {
    std::chrono::nanoseconds upload{};
    std::chrono::nanoseconds kernel{};
    std::chrono::nanoseconds download{};
};

}  // namespace oresight
