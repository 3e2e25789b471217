#include "service/pieces/solid_rows.hpp"

#include <bit>
#include <cstring>

namespace oresight {
namespace {

/// No one cell counts for more, so that dust is outvoted however bright it is.
constexpr int most_evidence = 3 * costs_a_nat;

/// Sets the bytes in which two rows differ by `quiet` or more.
void mark_differences(std::span<const Swatch> row, const Swatch* usual, int quiet, Swatch* differences) {
    const auto* __restrict one = reinterpret_cast<const std::uint8_t*>(row.data());
    const auto* __restrict other = reinterpret_cast<const std::uint8_t*>(usual);
    auto* __restrict marks = reinterpret_cast<std::uint8_t*>(differences);
    for (std::size_t byte = 0; byte < row.size_bytes(); ++byte) {
        const auto apart =
            static_cast<std::uint8_t>(std::max(one[byte], other[byte]) - std::min(one[byte], other[byte]));
        marks[byte] = apart >= static_cast<std::uint8_t>(quiet) ? 1 : 0;
    }
}

template <typename Addend>
void add_to(std::span<std::int16_t> sums, const Addend* __restrict addends, std::int16_t sign) {
    for (std::size_t column = 0; column < sums.size(); ++column) {
        sums[column] = static_cast<std::int16_t>(sums[column] + sign * addends[column]);
    }
}

}  // namespace

SolidRows::SolidRows(const Recipe& recipe, Side side, Size frame)
    : scenery_(*recipe.taught->scenery[side]),
      outlining_(recipe.taught->outlining),
      step_(recipe.taught->step),
      grid_(swatch_grid(frame, step_)),
      is_stream_(recipe.is_stream()),
      differences_(static_cast<std::size_t>(grid_.width)),
      candidates_(differences_.size()),
      evidence_(static_cast<std::size_t>(2 * delay() + 1) * differences_.size()),
      column_sums_(differences_.size() + 2 * static_cast<std::size_t>(delay())),
      sums_(differences_.size()),
      is_solid_(differences_.size()) {
    if (const auto& mask = recipe.model->mask(side)) {
        mask_words_ = mask->words().data();
        mask_layout_ = mask->layout_for(frame).value();
    }
}

std::span<const Run> SolidRows::add(std::span<const Swatch> row) {
    std::int8_t* evidence = &evidence_.begin()[row_ % (2 * delay() + 1) * grid_.width];
    const std::span sums(column_sums_.begin() + delay(), sums_.size());
    add_to(sums, evidence, -1);
    std::fill_n(evidence, grid_.width, row.empty() ? 0 : -most_evidence);
    if (!row.empty()) weigh(row, evidence);
    add_to(sums, evidence, 1);
    ++row_;
    list_runs();
    return runs_;
}

void SolidRows::weigh(std::span<const Swatch> row, std::int8_t* evidence) {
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

    // Most cells are plainly background. Listing the others first spares a misprediction at every outline.
    mark_differences(row, usual, background.quiet, differences_.data());
    int* next = candidates_.data();
    constexpr auto colour_bytes = std::bit_cast<std::uint32_t>(Swatch{1, 1, 1, 0});
    for (int x = 0, end = grid_.width; x < end; ++x) {
        *next = x;
        next += (std::bit_cast<std::uint32_t>(differences_.begin()[x]) & colour_bytes) != 0 ? 1 : 0;
    }

    const ShadeScales& scales = ShadeScales::get();
    const CellTables& tables = scenery_.tables;
    const std::uint64_t* kept = mask_words_ == nullptr ? nullptr : mask_words_ + mask_layout_.row(y * step_);
    const int step = step_;
    const int doubt = outlining_.doubt;
    for (const int x : std::span(candidates_.data(), next)) {
        if (kept != nullptr && (kept[x * step / 64] >> (x * step % 64) & 1U) == 0) continue;
        const int found = tables.evidence(scales.of(row.begin()[x]), scales.of(usual[x])) - doubt;
        evidence[x] = static_cast<std::int8_t>(std::clamp(found, -most_evidence, most_evidence));
    }
}

void SolidRows::list_runs() {
    std::ranges::fill(sums_, 0);
    for (int shift = 0; shift <= 2 * delay(); ++shift) add_to(sums_, &column_sums_.begin()[shift], 1);
    std::ranges::transform(sums_, is_solid_.begin(), [](std::int16_t sum) { return sum > 0; });

    const auto next = [&](int value, std::uint16_t from) {
        const auto* found = static_cast<const std::uint8_t*>(
            std::memchr(is_solid_.data() + from, value, is_solid_.size() - from));
        return static_cast<std::uint16_t>(found == nullptr ? grid_.width : found - is_solid_.data());
    };
    runs_.clear();
    for (std::uint16_t first = next(1, 0); first < grid_.width; first = next(1, runs_.back().end)) {
        runs_.push_back({first, next(0, first)});
    }
}

}  // namespace oresight
