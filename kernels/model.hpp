#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "kernels/cells.hpp"
#include "kernels/class_cube.hpp"
#include "kernels/mask.hpp"
#include "kernels/stage.hpp"

namespace oresight {

enum class Side { front, back };
enum class Channel { blue, green, red };
enum class Polarity { above, below };

/// Which cells of the front frame are set.
struct Sampling {
    Channel channel = Channel::blue;
    Polarity polarity = Polarity::above;
    std::uint8_t threshold = 15;
    int step = 4;  ///< 1, 2, 4 or 8

    [[nodiscard]] bool sets_cell(int value) const {
        return polarity == Polarity::above ? value > threshold : value < threshold;
    }

    /// The channel's place among a pixel's three bytes.
    [[nodiscard]] int byte_in(ChannelOrder order) const {
        const int in_bgr = static_cast<int>(channel);
        return order == ChannelOrder::bgr ? in_bgr : 2 - in_bgr;
    }
};

/// All that the kernels need of a recipe. It is shared between threads, and so is never changed once in use.
struct Model {
    ColourCube cube;
    Sampling sampling;
    std::optional<Mask> front_mask;
    std::optional<Mask> back_mask;
    bool mask_sums = true;
    /// Smooths each frame before anything is measured.
    std::optional<Filter> prefilter;
    /// Has just the colours of `cube`. Without it, they are all of class 0.
    std::optional<ClassCube> classes;
    /// Whether an inspection gives `Cells` too.
    bool lists_cells = false;
    bool mirrors_back = false;
    /// Those cells are swatches, and nothing is measured. It needs a step of 2 or 4.
    bool takes_swatches = false;

    /// What the kernels look colours up in, and how many bits it has for each.
    [[nodiscard]] std::span<const std::uint32_t> table() const {
        return classes ? classes->words() : cube.words();
    }
    [[nodiscard]] unsigned table_bits() const { return classes ? classes->bits() : 1; }
    [[nodiscard]] int class_count() const { return classes ? classes->classes() : 1; }

    [[nodiscard]] const std::optional<Mask>& mask(Side side) const {
        return side == Side::front ? front_mask : back_mask;
    }
};

using SharedModel = std::shared_ptr<const Model>;

/// What one frame measures. A back frame has no `area` and no `span`.
struct Measurement {
    std::uint32_t sum = 0;
    std::uint32_t area = 0;
    std::uint32_t span = 0;

    friend bool operator==(Measurement, Measurement) = default;
};

}  // namespace oresight
