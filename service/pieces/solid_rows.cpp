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

/// The first place from `from` on that has `value`, or the end.
template <typename Byte>
std::size_t find_byte(std::span<Byte> bytes, int value, std::size_t from) {
    const auto* found = static_cast<Byte*>(std::memchr(bytes.data() + from, value, bytes.size() - from));
    return found == nullptr ? bytes.size() : static_cast<std::size_t>(found - bytes.data());
}

template <typename Addend>
void add_to(std::span<std::int16_t> sums, const Addend* __restrict addends, std::int16_t sign) {
    for (std::size_t column = 0; column < sums.size(); ++column) {
        sums[column] = static_cast<std::int16_t>(sums[column] + sign * addends[column]);
    }
}

}  // namespace

SolidRows::SolidRows(const Recipe& recipe, Side side, Size frame, Shadows shadows)
    : scenery_(*recipe.taught->scenery[side]),
      outlining_(recipe.taught->outlining),
      shadows_(shadows),
      step_(recipe.taught->step),
      grid_(swatch_grid(frame, step_)),
      is_stream_(recipe.is_stream()),
      differences_(static_cast<std::size_t>(grid_.width)),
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
    if (row.empty()) {
        std::fill_n(evidence, grid_.width, 0);
    } else {
        weigh(row, evidence);
    }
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

    weigh_plain_cells(row, usual, background, differences_.data(), evidence);
    const ShadeScales& scales = ShadeScales::get();
    const CellTables& tables = scenery_.tables;
    const int doubt = outlining_.doubt;
    const std::span cells(evidence, row.size());
    for (std::size_t x = find_byte(cells, 0, 0); x < row.size(); x = find_byte(cells, 0, x + 1)) {
        const int found = tables.evidence(scales.of(row[x]), scales.of(usual[x]), shadows_) - doubt;
        evidence[x] = static_cast<std::int8_t>(std::clamp(found, -most_evidence, most_evidence));
    }

    if (mask_words_ == nullptr) return;
    const std::uint64_t* kept = mask_words_ + mask_layout_.row(y * step_);
    for (int x = 0; x < grid_.width; ++x) {
        if ((kept[x * step_ / 64] >> (x * step_ % 64) & 1U) == 0) evidence[x] = -most_evidence;
    }
}

void SolidRows::list_runs() {
    std::ranges::fill(sums_, 0);
    for (int shift = 0; shift <= 2 * delay(); ++shift) add_to(sums_, &column_sums_.begin()[shift], 1);
    std::ranges::transform(sums_, is_solid_.begin(), [](std::int16_t sum) { return sum > 0; });

    const auto next = [&](int value, std::size_t from) {
        return static_cast<std::uint16_t>(find_byte(std::span(is_solid_), value, from));
    };
    runs_.clear();
    for (std::uint16_t first = next(1, 0); first < grid_.width; first = next(1, runs_.back().end)) {
        runs_.push_back({first, next(0, first)});
    }
}

}  // namespace oresight
