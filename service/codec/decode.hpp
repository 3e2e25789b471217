#pragma once

#include <optional>

#include "service/domain/frame.hpp"

namespace oresight {

enum class SingleChannel { grey, bayer_rg, bayer_gr, bayer_gb, bayer_bg };
template <>
inline constexpr auto names_of<SingleChannel> =
    spelled("grey", "bayer_rg", "bayer_gr", "bayer_gb", "bayer_bg");

// Both enumerations list the Bayer patterns in one order.
constexpr PayloadFormat format_of(SingleChannel pattern) {
    return static_cast<PayloadFormat>(static_cast<int>(PayloadFormat::bayer_rg8) + static_cast<int>(pattern) -
                                      1);
}
constexpr std::optional<SingleChannel> pattern_of(PayloadFormat format) {
    if (format < PayloadFormat::bayer_rg8 || format > PayloadFormat::bayer_bg8) return std::nullopt;
    return static_cast<SingleChannel>(static_cast<int>(format) - static_cast<int>(PayloadFormat::bayer_rg8) +
                                      1);
}

/// Samples of 16 bits have their low byte first.
enum class RawFormat { bgr8, rgb8, mono8, bgr16, rgb16, mono16 };
template <>
inline constexpr auto names_of<RawFormat> = spelled("bgr8", "rgb8", "mono8", "bgr16", "rgb16", "mono16");

/// A file of tight rows, with no header.
struct RawLayout {
    RawFormat format = RawFormat::bgr8;
    Size size;
};

/// One camera's frames are brought to the other's size.
struct Rescaling {
    Size from;
    Size to;
};

/// What a file cannot say about itself, so that the recipe has to.
struct Decoding {
    std::optional<SingleChannel> single_channel;
    std::optional<int> bit_depth;  ///< how many of 16 bits the camera fills
    /// Where the back camera's differs, as behind a mirror.
    std::optional<SingleChannel> back_single_channel;
    std::optional<RawLayout> raw;
    /// Only ever for the back camera.
    std::optional<Rescaling> rescaling;
    /// A Bayer frame's view is then its mosaic, which the kernels take as it is.
    bool keeps_mosaics = false;
    /// Its colours are not those that were judged, so it is only for looking at.
    bool takes_lossy_evidence = false;

    /// What `decode` needs for one camera's frames.
    [[nodiscard]] Decoding for_side(Side side) const {
        Decoding own = *this;
        if (side == Side::back && back_single_channel) own.single_channel = back_single_channel;
        if (side == Side::front) own.rescaling.reset();
        if (own.raw && own.rescaling) own.raw->size = own.rescaling->from;
        return own;
    }
};

/// A Bayer sensor's samples, a byte each.
struct Mosaic {
    Owner owner;
    const std::uint8_t* top_row = nullptr;
    /// Negative where the rows are stored bottom-up.
    std::ptrdiff_t stride = 0;
    Size size;
    SingleChannel pattern = SingleChannel::bayer_rg;
};

struct Picture {
    Owner owner;
    ImageView view;
    /// What it was interpolated from, if anything. Like `view`, it may lie in the payload.
    std::optional<Mosaic> mosaic;
};

/// The cause of the fault, for a pair whose sides differ in size.
std::string on_unequal_sides(Size front, Size back);

/// Interpolates bilinearly. Throws `FrameError` below 3x3.
Picture demosaic(const Mosaic& mosaic, const Allocate& allocate);

/// Raw colour, 24-bit BMP and PPM are not copied. Throws `FrameError`.
Picture decode(const Payload& payload, const Decoding& decoding, const Allocate& allocate);

/// A byte for each pixel, row by row.
struct GreyPicture {
    Size size;
    std::vector<std::uint8_t> pixels;

    [[nodiscard]] GreyPicture turned_anticlockwise(int degrees) const;
    /// By the nearest pixel.
    [[nodiscard]] GreyPicture resized(Size other) const;
};

/// Zero where the picture is black. Throws `FrameError` where it is transparent, or only nearly black.
GreyPicture decode_mask(Bytes file);

std::string encode_png(const GreyPicture& picture);
std::string encode_bmp(const ImageView& view);

}  // namespace oresight
