#pragma once

#include <optional>
#include <span>

#include "service/domain/features.hpp"

namespace oresight {

/// The inclusive range that one feature must lie in.
struct Limit {
    Feature feature = Feature::sum;
    int colour_class = 0;
    std::optional<double> least;
    std::optional<double> most;

    [[nodiscard]] double value_of(const Piece& piece) const {
        return info_of(feature).of(piece, colour_class);
    }
    [[nodiscard]] bool holds_for(const Piece& piece) const {
        const double value = value_of(piece);
        return value >= least.value_or(value) && value <= most.value_or(value);
    }
    /// As in "grade" or "share of calcite".
    [[nodiscard]] std::string subject(const ClassNames& classes) const;
    /// As in ">= 500 and <= 900", or empty.
    [[nodiscard]] std::string range() const;
};

/// A recipe's `accept`, in the order of the features and then of the classes.
class Limits {
public:
    /// Adds it where it is new.
    Limit& on(Feature feature, int colour_class = 0);
    /// An open range where there is none.
    [[nodiscard]] Limit of(Feature feature, int colour_class = 0) const;
    [[nodiscard]] std::span<const Limit> all() const { return limits_; }

    [[nodiscard]] Decision decide(const Piece& piece) const;

private:
    std::vector<Limit> limits_;
};

}  // namespace oresight
