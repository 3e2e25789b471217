#include "service/pieces/cell_vote.hpp"

#include <algorithm>
#include <cstring>

namespace oresight {
namespace {

template <typename Addend>
void add_to(std::span<std::int16_t> sums, const Addend* __restrict addends, std::int16_t sign) {
    for (std::size_t column = 0; column < sums.size(); ++column) {
        sums[column] = static_cast<std::int16_t>(sums[column] + sign * addends[column]);
    }
}

}  // namespace

std::size_t find_byte(std::span<const std::int8_t> bytes, int value, std::size_t from) {
    const auto* found =
        static_cast<const std::int8_t*>(std::memchr(bytes.data() + from, value, bytes.size() - from));
    return found == nullptr ? bytes.size() : static_cast<std::size_t>(found - bytes.data());
}

CellVote::CellVote(int columns, int reach)
    : reach_(reach),
      rows_(static_cast<std::size_t>((2 * reach + 1) * columns)),
      column_sums_(static_cast<std::size_t>(columns + 2 * reach)),
      sums_(static_cast<std::size_t>(columns)),
      has_won_(sums_.size()) {}

std::span<const Run> CellVote::add(std::span<const std::int8_t> evidence) {
    const std::span in_view(column_sums_.begin() + reach_, sums_.size());
    std::int8_t* const oldest = rows_.data() + oldest_ * std::ssize(sums_);
    add_to(in_view, oldest, -1);
    add_to(in_view, evidence.data(), 1);
    std::ranges::copy(evidence, oldest);
    oldest_ = (oldest_ + 1) % (2 * reach_ + 1);

    std::ranges::fill(sums_, 0);
    for (int shift = 0; shift <= 2 * reach_; ++shift) add_to(sums_, &column_sums_.begin()[shift], 1);
    std::ranges::transform(sums_, has_won_.begin(), [](std::int16_t sum) { return sum > 0; });

    const auto next = [&](int value, std::size_t from) {
        return static_cast<std::uint16_t>(find_byte(has_won_, value, from));
    };
    runs_.clear();
    const auto columns = static_cast<std::uint16_t>(has_won_.size());
    for (std::uint16_t first = next(1, 0); first < columns; first = next(1, runs_.back().end)) {
        runs_.push_back({first, next(0, first)});
    }
    return runs_;
}

}  // namespace oresight
