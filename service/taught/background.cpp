#include "service/taught/background.hpp"

#include <cmath>

namespace oresight {
namespace {

/// That of a shade which is like no material, so that anything which is unlike the background is found.
constexpr std::uint8_t cost_of_anything = 22 * costs_a_nat;
constexpr int clear_lead = costs_a_nat;

std::vector<float> even_bins(int width) {
    std::vector<float> centres;
    for (int start = 0; start < 256; start += width) {
        centres.push_back(static_cast<float>(2 * start + width - 1) / 2);
    }
    return centres;
}

}  // namespace

CellTables::CellTables(const Background& background) {
    tabulate_background(background);
    tabulate_materials(background.materials);
}

// The bins are narrow around no difference, and ever wider from there.
void CellTables::tabulate_background(const Background& background) {
    constexpr int reach = 15;
    constexpr double growth = 0.3;
    constexpr double knee = 4;
    std::vector<float> centres;
    for (int bin = -reach; bin <= reach; ++bin) {
        centres.push_back(static_cast<float>(knee * std::sinh(bin * growth)));
    }
    std::size_t stride = 8;
    for (const Aspect aspect : {redness, blueness, brightness}) {
        for (int difference = -255; difference <= 255; ++difference) {
            const long bin =
                std::clamp<long>(std::lround(std::asinh(difference / knee) / growth), -reach, reach);
            bins_.at(aspect).begin()[difference + 255] =
                static_cast<std::uint32_t>(static_cast<std::size_t>(bin + reach) * stride);
        }
        stride *= centres.size();
    }
    const std::array axes{centres, centres, centres, even_bins(32)};
    plain_costs_ = costs_on_grid(background.spread, axes);
    shaded_costs_ = costs_on_grid(background.shadows, axes);
    std::ranges::transform(shaded_costs_, plain_costs_, shaded_costs_.begin(), std::ranges::min);
}

void CellTables::tabulate_materials(const std::vector<Mixture>& materials) {
    const std::array axes{even_bins(8), even_bins(8), even_bins(8), even_bins(32)};
    piece_costs_.assign(place_of({255, 255, 255, 255}) + 1, cost_of_anything);
    materials_.assign(piece_costs_.size(), 0);
    std::uint8_t number = 0;
    for (const Mixture& material : materials) {
        ++number;
        const std::vector<std::uint8_t> costs = costs_on_grid(material, axes);
        for (std::size_t place = 0; place < costs.size(); ++place) {
            const int lead = piece_costs_[place] - costs[place];
            if (lead > -clear_lead) materials_[place] = lead >= clear_lead ? number : 0;
            piece_costs_[place] = std::min(piece_costs_[place], costs[place]);
        }
    }
}

}  // namespace oresight
