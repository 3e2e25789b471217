#include "service/pieces/solid_rows.hpp"

#include <bit>
#include <cstring>

namespace oresight {
namespace {

/// No one cell counts for more, so that dust is outvoted however bright it is.
constexpr int most_evidence = 3 * costs_a_nat;

/// Gives the cells that are plainly a piece's or plainly background their evidence, and the others 0.
void weigh_plain_cells(std::span<const Swatch> row, const Swatch* usual, const Background& background,
                       Swatch* differences, std::int8_t* __restrict evidence) {
    const auto* __restrict one = reinterpret_cast<const std::uint8_t*>(row.data());
    const auto* __restrict other = reinterpret_cast<const std::uint8_t*>(usual);
    auto* marks = reinterpret_cast<std::uint8_t*>(differences);
    const auto quiet = static_cast<std::uint8_t>(background.quiet);
    const auto loud = static_cast<std::uint8_t>(background.loud);
    for (std::size_t byte = 0; byte < row.size_bytes(); ++byte) {
        const auto apart = static_cast<std::uint8_t>(one[byte] > other[byte] ? one[byte] - other[byte]
                                                                             : other[byte] - one[byte]);
        marks[byte] = static_cast<std::uint8_t>((apart >= quiet ? 1 : 0) | (apart >= loud ? 2 : 0));
    }
    constexpr auto is_not_quiet = std::bit_cast<std::uint32_t>(Swatch{1, 1, 1, 0});
    constexpr auto is_loud = std::bit_cast<std::uint32_t>(Swatch{2, 2, 2, 0});
    for (std::size_t x = 0; x < row.size(); ++x) {
        std::uint32_t flags = 0;
        std::memcpy(&flags, &differences[x], sizeof flags);
        evidence[x] = static_cast<std::int8_t>(((flags & is_loud) != 0 ? most_evidence : 0) -
                                               ((flags & is_not_quiet) == 0 ? most_evidence : 0));
    }
}

}  // namespace

SolidRows::SolidRows(const Recipe& recipe, Side side, Size frame, GreyStones grey_stones)
    : scenery_(*recipe.taught->scenery[side]),
      outlining_(recipe.taught->outlining),
      step_(recipe.taught->step),
      grid_(swatch_grid(frame, step_)),
      is_stream_(recipe.is_stream()),
      differences_(static_cast<std::size_t>(grid_.width)),
      evidence_(differences_.size()),
      vote_(grid_.width, delay()),
      shadow_evidence_(differences_.size()) {
    if (grey_stones == GreyStones::sought) shadow_vote_.emplace(grid_.width, delay());
    if (const auto& mask = recipe.model->mask(side)) {
        mask_words_ = mask->words().data();
        mask_layout_ = mask->layout_for(frame).value();
    }
}

SolidRows::Row SolidRows::add(std::span<const Swatch> row) {
    if (row.empty()) {
        std::ranges::fill(evidence_, 0);
        shadow_evidence_ = evidence_;
    } else {
        weigh(row);
    }
    ++row_;
    return {vote_.add(evidence_),
            shadow_vote_ ? shadow_vote_->add(shadow_evidence_) : std::span<const Run>()};
}

void SolidRows::weigh(std::span<const Swatch> row) {
    const Background& background = scenery_.background;
    const int y = is_stream_ ? 0 : static_cast<int>(row_);
    const Swatch* usual =
        &background.picture
             .begin()[(2L * y + 1) * background.size.height / (2L * grid_.height) * background.size.width];
    if (background.size.width != grid_.width) {
        stretched_.clear();
        for (int x = 0; x < grid_.width; ++x) {
            stretched_.push_back(usual[(2L * x + 1) * background.size.width / (2L * grid_.width)]);
        }
        usual = stretched_.data();
    }

    weigh_plain_cells(row, usual, background, differences_.data(), evidence_.data());
    if (mask_words_ != nullptr) {
        const std::uint64_t* kept = mask_words_ + mask_layout_.row(y * step_);
        for (int x = 0; x < grid_.width; ++x) {
            if ((kept[x * step_ / 64] >> (x * step_ % 64) & 1U) == 0) evidence_.begin()[x] = -most_evidence;
        }
    }
    shadow_evidence_ = evidence_;

    const ShadeScales& scales = ShadeScales::get();
    const CellTables& tables = scenery_.tables;
    const auto counted = [doubt = outlining_.doubt](int found) {
        return static_cast<std::int8_t>(std::clamp(found - doubt, -most_evidence, most_evidence));
    };
    const std::span evidence(evidence_);
    const std::span shadow_evidence(shadow_evidence_);
    for (std::size_t x = find_byte(evidence, 0, 0); x < row.size(); x = find_byte(evidence, 0, x + 1)) {
        const CellTables::Evidence found = tables.evidence(scales.of(row[x]), scales.of(usual[x]));
        evidence[x] = counted(found.for_piece);
        shadow_evidence[x] = counted(found.for_piece_or_shadow);
    }
}

}  // namespace oresight
