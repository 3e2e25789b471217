#pragma once

#include <vector>

#include "service/codec/decode.hpp"

namespace oresight::health {

/// The most that is left of 12 bits that are read as 16.
inline constexpr int faint_level = 15;

/// A coarse picture of a frame, fine enough to show a piece that is only a few levels bright.
class FaintPicture {
public:
    FaintPicture() = default;
    explicit FaintPicture(const ImageView& frame);

    [[nodiscard]] int brightest() const { return brightest_; }
    /// Something is twice as bright as what is beside it, as neither noise nor uneven light is.
    [[nodiscard]] bool shows_piece() const;
    /// Something stands out that was not in the `earlier` frame, as a wall would have been.
    [[nodiscard]] bool shows_change_from(const FaintPicture& earlier) const;

private:
    std::vector<float> blocks_;
    int brightest_ = 0;
    double least_contrast_ = 0;
};

/// Notices pieces that pass while no level is above `faint_level`. One thread at a time uses it.
class DepthWatch {
public:
    /// A frame that is brighter clears that `bit_depth` for good, and later ones cost nothing.
    void note(const ImageView& frame, const Decoding& decoding);

    /// No frame has cleared the `bit_depth` yet.
    [[nodiscard]] bool is_in_doubt() const { return bit_depth_ > 8 && !is_cleared_; }
    [[nodiscard]] bool sees_faint_pieces() const;

private:
    int bit_depth_ = 0;
    bool is_cleared_ = false;
    int changes_ = 0;
    FaintPicture earlier_;
};

}  // namespace oresight::health
