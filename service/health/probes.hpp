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
          has_small_pieces_(model.lists_cells),
          byte_(sampling_.byte_in(frame.order)),
          mask_(model.mask(side) ? &*model.mask(side) : nullptr),
          layout_(mask_ != nullptr ? mask_->layout_for(frame.size).value() : MaskLayout()) {}

    [[nodiscard]] const ImageView& frame() const { return frame_; }
    [[nodiscard]] const Sampling& sampling() const { return sampling_; }
    [[nodiscard]] std::uint8_t level(int x, int y) const {
        if (!frame_.bayer) return frame_.row(y)[x * bytes_per_pixel + byte_];
        const Colour colour = frame_.colour_at(x, y);
        return std::array{colour.blue, colour.green, colour.red}.begin()[byte_];
    }
    [[nodiscard]] bool keeps(int x, int y) const {
        return mask_ == nullptr || mask_->keeps(x >> layout_.column_shift, y >> layout_.row_shift);
    }
    [[nodiscard]] bool is_set(int x, int y) const { return sampling_.sets_cell(level(x, y)) && keeps(x, y); }
    /// As with the solid cells, noise and dust are not.
    [[nodiscard]] bool is_solid(int x, int y) const {
        const int reach = std::max(sampling_.step, 2);
        return keeps(x, y) && is_set(std::min(x + reach, frame_.size.width - 1), y) &&
               is_set(x, std::min(y + reach, frame_.size.height - 1));
    }
    /// They may be smaller than the probes' spacing.
    [[nodiscard]] bool has_small_pieces() const { return has_small_pieces_; }

private:
    ImageView frame_;
    Sampling sampling_;
    bool has_small_pieces_;
    int byte_;
    const Mask* mask_;
    MaskLayout layout_;
};

/// A frame's presence channel on a coarse grid.
struct Probes {
    Probes() = default;
    explicit Probes(const PresenceView& view);

    Size frame;
    int spacing = 1;
    /// Less on a thin strip.
    int row_spacing = 1;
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
