#pragma once

#include <functional>

#include "service/domain/piece.hpp"

namespace oresight {

/// A piece's named numbers. Results list them in this order, and so does the text that a recipe's hash
/// covers.
enum class Feature { x, y, left, top, width, height, area, sum_front, sum_back, sum, grade, share, score };

struct FeatureInfo {
    std::string_view name;
    /// Empty for a fraction. The others are whole numbers.
    std::string_view unit;
    /// The class matters only to a feature that `is_by_class`.
    double (*of)(const Piece&, int colour_class);
    bool takes_limits = false;
    /// Only a recipe with `pieces` measures it.
    bool needs_pieces = false;
    bool is_by_class = false;
    bool needs_classifier = false;

    [[nodiscard]] constexpr bool is_whole() const { return !unit.empty(); }
};

template <auto Member>
double member_of(const Piece& piece, int /*colour_class*/) {
    return std::invoke(Member, piece);
}

/// The one table behind the accept limits, results, CSV, `explain` and the page.
inline constexpr std::array feature_table{
    FeatureInfo{.name = "x", .unit = "pixels", .of = member_of<&Piece::x>, .needs_pieces = true},
    FeatureInfo{.name = "y", .unit = "pixels", .of = member_of<&Piece::y>, .needs_pieces = true},
    FeatureInfo{.name = "left", .unit = "pixels", .of = member_of<&Piece::left>, .needs_pieces = true},
    FeatureInfo{.name = "top", .unit = "pixels", .of = member_of<&Piece::top>, .needs_pieces = true},
    FeatureInfo{.name = "width",
                .unit = "pixels",
                .of = member_of<&Piece::width>,
                .takes_limits = true,
                .needs_pieces = true},
    FeatureInfo{.name = "height",
                .unit = "pixels",
                .of = member_of<&Piece::height>,
                .takes_limits = true,
                .needs_pieces = true},
    FeatureInfo{.name = "area", .unit = "cells", .of = member_of<&Piece::area>, .takes_limits = true},
    FeatureInfo{.name = "sum_front", .unit = "pixels", .of = member_of<&Piece::sum_front>},
    FeatureInfo{.name = "sum_back", .unit = "pixels", .of = member_of<&Piece::sum_back>},
    FeatureInfo{.name = "sum", .unit = "pixels", .of = member_of<&Piece::sum>, .takes_limits = true},
    FeatureInfo{.name = "grade", .of = member_of<&Piece::grade>, .takes_limits = true},
    FeatureInfo{.name = "share",
                .of = [](const Piece& piece,
                         int colour_class) { return piece.share_of(piece.classes.begin()[colour_class]); },
                .takes_limits = true,
                .is_by_class = true},
    FeatureInfo{.name = "score",
                .of = member_of<&Piece::score>,
                .takes_limits = true,
                .needs_pieces = true,
                .needs_classifier = true},
};

template <>
inline constexpr auto names_of<Feature> = [] {
    std::array<std::string_view, feature_table.size()> names;
    std::ranges::transform(feature_table, names.begin(), &FeatureInfo::name);
    return names;
}();

constexpr const FeatureInfo& info_of(Feature feature) {
    return feature_table.at(static_cast<std::size_t>(feature));
}

}  // namespace oresight
