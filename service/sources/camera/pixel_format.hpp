#pragma once

#include "service/domain/frame.hpp"

namespace oresight {

/// How a camera stores its pixels.
struct PixelFormat {
    enum class Packing {
        /// In one byte, or in the low bits of two with the low byte first.
        none,
        /// Each sample follows the last bit for bit, as in Mono12p.
        tight,
        /// Two samples in three bytes, of which the middle one has their low bits, as in Mono12Packed.
        pairs
    };

    /// What it is once its samples have 8 bits.
    PayloadFormat narrow = PayloadFormat::mono8;
    int bits = 8;
    Packing packing = Packing::none;

    /// By its GenICam name. Nothing for one that cannot be inspected.
    static std::optional<PixelFormat> named(const std::string& name);

    [[nodiscard]] int samples_a_pixel() const { return narrow < PayloadFormat::image_file ? 3 : 1; }
    [[nodiscard]] std::size_t stored_bits_a_sample() const;
    /// With the bytes of padding that follow each row.
    [[nodiscard]] std::size_t bits_a_row(int width, int padding) const;
};

inline constexpr std::string_view usable_pixel_formats = "Mono, Bayer, RGB and BGR of 8 to 16 bits";

/// Frames of 8 bits stay where they are, and deeper ones keep their top 8. Throws `FrameError` where the
/// payload's bytes are too few for its size.
Payload to_8_bits(Payload payload, PixelFormat format, int padding, const Allocate& allocate);

}  // namespace oresight
