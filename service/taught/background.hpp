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

/// A `Background`'s mixtures as tables, so that a cell costs a few lookups and only whole numbers.
class CellTables {
public:
    /// Each is above 0 where the cell is more likely that than background, in `costs_a_nat`.
    struct Evidence {
        int for_piece = 0;
        int for_piece_or_shadow = 0;
    };

    explicit CellTables(const Background& background);

    [[nodiscard]] Evidence evidence(Shade cell, Shade background) const {
        const auto bin = [&](Aspect aspect) -> std::size_t {
            return bins_[aspect][std::size_t{255} + cell[aspect] - background[aspect]];
        };
        const std::size_t place = bin(brightness) + bin(blueness) + bin(redness) + cell[graininess] / 32U;
        const int piece_cost = piece_costs_[place_of(cell)];
        return {shaded_costs_[place] - piece_cost, plain_costs_[place] - piece_cost};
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

    /// For each difference from -255 on, what it adds to a place in the background's costs.
    std::array<std::array<std::uint32_t, 511>, 3> bins_{};
    std::vector<std::uint8_t> plain_costs_;
    /// Of the background in light or in shadow, whichever is likelier.
    std::vector<std::uint8_t> shaded_costs_;
    std::vector<std::uint8_t> piece_costs_;
    std::vector<std::uint8_t> materials_;
};

}  // namespace oresight
