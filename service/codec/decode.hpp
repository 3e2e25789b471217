#pragma once

#include <optional>

#include "service/domain/frame.hpp"

namespace oresight {

enum class SingleChannel { grey, bayer_rg, bayer_gr, bayer_gb, bayer_bg };
template <>
inline constexpr auto names_of<SingleChannel> =
    spelled("grey", "bayer_rg", "bayer_gr", "bayer_gb", "bayer_bg");

/// What a file cannot say about itself, so that the recipe has to.
struct Decoding {
    std::optional<SingleChannel> single_channel;
    std::optional<int> bit_depth;  ///< how many of 16 bits the camera fills
    /// Where the back camera's differs, as behind a mirror.
    std::optional<SingleChannel> back_single_channel;

    /// What `decode` needs for one camera's frames.
    [[nodiscard]] Decoding for_side(Side side) const {
        Decoding own = *this;
        if (side == Side::back && back_single_channel) own.single_channel = back_single_channel;
        return own;
    }
};

struct Picture {
    Owner owner;
    ImageView view;
};

/// Raw colour, 24-bit BMP and PPM are not copied. Throws `FrameError`.
Picture decode(const Payload& payload, const Decoding& decoding, const Allocate& allocate);

/// A byte for each pixel, row by row.
struct GreyPicture {
    Size size;
    std::vector<std::uint8_t> pixels;

    [[nodiscard]] GreyPicture turned_anticlockwise(int degrees) const;
};

/// Zero where the picture is black. Throws `FrameError` unless it is opaque, with at most 8 bits a channel.
GreyPicture decode_mask(Bytes file);

std::string encode_png(const GreyPicture& picture);
std::string encode_bmp(const ImageView& view);

}  // namespace oresight
