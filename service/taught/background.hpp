#pragma once

#include <memory>

#include "service/taught/mixture.hpp"
#include "service/taught/shade.hpp"

namespace oresight {

/// What one camera sees where no piece is, and how the pieces' materials differ from that.
struct Background {
    /// In cells. A single row stands for all.
    Size size;
    /// Their grain is 0.
    std::vector<Swatch> picture;
    /// A cell that differs from the picture by less, on every channel, is no piece's.
    int quiet = 0;
    /// One that differs by so much on any channel is a piece's. Only those in between need the mixtures.
    int loud = 255;
    /// Of the cells' shades, less those of the picture.
    Mixture spread;
    /// The same in a piece's shadow. It may be empty.
    Mixture shadows;
    /// Of the cells' own shades, for each class.
    std::vector<Mixture> materials;
};

/// Whether what looks like a shadow is taken for one.
enum class Shadows { expected, none };

/// A `Background`'s mixtures as tables, so that a cell costs a few lookups and only whole numbers.
class CellTables {
public:
    explicit CellTables(const Background& background);

    /// Above 0 where the cell is more likely a piece's than the background's, in `costs_a_nat`.
    [[nodiscard]] int evidence(Shade cell, Shade background, Shadows shadows) const {
        const auto bin = [&](Aspect aspect) -> std::size_t {
            return bins_[aspect][std::size_t{255} + cell[aspect] - background[aspect]];
        };
        const std::size_t place = bin(brightness) + bin(blueness) + bin(redness) + cell[graininess] / 32U;
        return background_costs_[static_cast<std::size_t>(shadows)][place] - piece_costs_[place_of(cell)];
    }

    /// One more than the class whose material it clearly is, or 0.
    [[nodiscard]] std::uint8_t material(Shade cell) const { return materials_[place_of(cell)]; }

private:
    static std::size_t place_of(Shade cell) {
        return ((cell[brightness] / 8U * 32 + cell[blueness] / 8U) * 32 + cell[redness] / 8U) * 8 +
               cell[graininess] / 32U;
    }

    void tabulate_background(const Background& background);
    void tabulate_materials(const std::vector<Mixture>& materials);

    /// For each difference from -255 on, what it adds to a place in `background_costs_`.
    std::array<std::array<std::uint32_t, 511>, 3> bins_{};
    std::array<std::vector<std::uint8_t>, 2> background_costs_;
    std::vector<std::uint8_t> piece_costs_;
    std::vector<std::uint8_t> materials_;
};

}  // namespace oresight
