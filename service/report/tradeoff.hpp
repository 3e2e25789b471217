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
/// a class's share, else the first that it sets, else `min_sum`.
struct MainLimit {
    explicit MainLimit(const Recipe& recipe);

    [[nodiscard]] double value_of(const Piece& piece) const { return limit.value_of(piece); }
    [[nodiscard]] const std::string& key() const { return name; }

    Limit limit;
    bool is_minimum;
    double value;
    std::string name;
};

/// The yield at any value of the main limit, with the other limits as they are.
class YieldCurve {
public:
    YieldCurve(std::span<const Replayed> pairs, const Recipe& recipe);

    [[nodiscard]] Yield at(double limit) const;
    /// At the recipe's own value, and at up to `points` that are spread evenly among the pieces'. They rise.
    [[nodiscard]] std::vector<Yield> spread(std::size_t points) const;
    [[nodiscard]] double largest_value() const { return all_.empty() ? 0 : all_.back(); }

private:
    MainLimit main_;
    double good_pieces_ = 0;
    /// The values, rising: of all pieces, of those that the other limits accept, and of the good ones among
    /// those.
    std::vector<double> all_;
    std::vector<double> passing_;
    std::vector<double> passing_good_;
};

inline Yield yield_of(std::span<const Replayed> pairs, const Recipe& recipe) {
    return YieldCurve(pairs, recipe).at(MainLimit(recipe).value);
}

std::string as_percent(std::optional<double> share);

}  // namespace oresight::report
