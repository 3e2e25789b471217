#pragma once

#include "kernels/model.hpp"
#include "service/teach/bucket.hpp"

namespace oresight::teach {

/// What one camera sees when no piece is there.
struct CameraView {
    Sampling sampling;
    /// A pixel that differs from its frame's background by more than this, on any channel, is not background.
    int contrast = 0;
    std::optional<Mask> mask;
    /// Known where there were empty frames.
    std::optional<Colour> background;
};

/// Finds the channel, polarity and threshold that set pieces apart, and masks what is lit without them.
Each<Side, CameraView> learn_chute(std::span<const Bucket* const> pieces, const Bucket* empty);

}  // namespace oresight::teach
