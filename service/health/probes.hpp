#pragma once

#include <vector>

#include "service/recipe/baseline.hpp"

namespace oresight::health {

/// A frame's presence channel and mask, as the kernels see them.
class PresenceView {
public:
    PresenceView(const ImageView& frame, const Model& model, Side side)
        : frame_(frame),
          sampling_(model.sampling),
          byte_(sampling_.byte_in(frame.order)),
          mask_(model.mask(side) ? &*model.mask(side) : nullptr),
          mask_shift_(mask_ != nullptr ? mask_->layout_for(frame.size).value().row_shift : 0) {}

    [[nodiscard]] const ImageView& frame() const { return frame_; }
    [[nodiscard]] const Sampling& sampling() const { return sampling_; }
    [[nodiscard]] std::uint8_t level(int x, int y) const {
        return frame_.row(y)[x * bytes_per_pixel + byte_];
    }
    [[nodiscard]] bool keeps(int x, int y) const {
        return mask_ == nullptr || mask_->keeps(x >> mask_shift_, y >> mask_shift_);
    }
    [[nodiscard]] bool is_set(int x, int y) const { return sampling_.sets_cell(level(x, y)) && keeps(x, y); }

private:
    ImageView frame_;
    Sampling sampling_;
    int byte_;
    const Mask* mask_;
    int mask_shift_;
};

/// A frame's presence channel on a coarse grid.
struct Probes {
    Probes() = default;
    explicit Probes(const PresenceView& view);

    Size frame;
    int spacing = 1;
    Size grid;
    std::vector<std::uint8_t> levels;
};

/// What one frame says of its camera.
struct Look {
    /// Those about pieces are missing where the frame shows none.
    Each<Reading, std::optional<double>> readings;
    /// Even if it is too small to be read as a piece.
    bool shows_change = false;
};

/// A background that sets the presence rule is none: the frame is full of ore, or the light is wrong.
inline bool may_be_usual(Reading reading, double value, const Sampling& sampling) {
    return reading != Reading::background || !sampling.sets_cell(static_cast<int>(value));
}

/// A piece is what stands out now and did not in an `earlier` frame, so that lit walls are none.
Look look_at(const PresenceView& view, const Probes& probes, const Probes& earlier);

}  // namespace oresight::health
