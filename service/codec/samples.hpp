#pragma once

#include <opencv2/core.hpp>
#include <optional>

#include "service/domain/frame.hpp"

namespace oresight {

/// Pixels as a file gives them, top row first: grey or colour, with or without alpha, of 8 or 16 bits.
struct Samples {
    Owner owner;  ///< empty where they still lie in the file
    cv::Mat pixels;
    ChannelOrder order = ChannelOrder::bgr;
    /// The value of full brightness, where a 16-bit file states one below 65535.
    std::optional<int> white;

    /// With undefined pixels.
    static Samples make(Size size, int type, const Allocate& allocate,
                        ChannelOrder order = ChannelOrder::bgr);

    [[nodiscard]] Size size() const { return {pixels.cols, pixels.rows}; }
    [[nodiscard]] int colour_channels() const { return pixels.channels() < 3 ? 1 : 3; }
    [[nodiscard]] bool has_alpha() const { return pixels.channels() > colour_channels(); }
};

/// OpenCV has no read-only matrix, so this one must only be read.
inline cv::Mat borrow(const std::uint8_t* data, Size size, int type,
                      std::size_t stride = cv::Mat::AUTO_STEP) {
    return {size.height, size.width, type, const_cast<std::uint8_t*>(data), stride};
}

/// Copies `count` channels from the start of `from` to those of `into` from `first` on.
void copy_channels(const cv::Mat& from, cv::Mat into, int count, int first = 0);

/// Blue, green, red and alpha.
using Palette = std::vector<cv::Vec4b>;

/// Cameras save grey and Bayer frames with a palette in which each index is its own grey.
bool is_grey_ramp(const Palette& palette);

/// A palette of greys gives one channel. Throws `FrameError` for an index that the palette lacks.
Samples looked_up(Samples indices, const Palette& palette, const Allocate& allocate);

}  // namespace oresight
