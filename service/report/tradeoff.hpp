#pragma once

#include <span>
#include <vector>

#include "service/recipe/recipe.hpp"
#include "service/sources/recording/recording.hpp"

namespace oresight::report {

/// A replayed pair, kept for what needs them all.
struct Replayed {
    Result result;
    std::optional<bool> is_good;
    const Recording* recording = nullptr;
    std::size_t pair = 0;
};

/// A bucket's pair that is empty or a fault counts as one piece that was lost. A stream's strip may well be
/// empty.
bool is_missed(const Replayed& pair, const Recipe& recipe);

/// The share of the good pieces that is accepted, and the share of the accepted ones that is good. With none
/// accepted, there is no purity.
struct Yield {
    double limit = 0;
    double recovery = 0;
    std::optional<double> purity;
};

/// The accept limit that a recipe's curve runs over: that on the score, else the sum, else the grade, else
/// the first that it sets, else `min_sum`.
struct MainLimit {
    explicit MainLimit(const Recipe& recipe);

    [[nodiscard]] double value_of(const Piece& piece) const { return limit.value_of(piece); }
    [[nodiscard]] const std::string& key() const { return name; }

    Limit limit;
    bool is_minimum;
    double value;
    std::string name;
};

Yield yield_of(std::span<const Replayed> pairs, const Recipe& recipe);

/// At up to `points` values of the main limit, rising, with the other limits as they are.
std::vector<Yield> yield_curve(std::span<const Replayed> pairs, const Recipe& recipe, std::size_t points);

std::string as_percent(std::optional<double> share);

}  // namespace oresight::report
