#pragma once

#include <optional>
#include <string>

#include "service/base/files.hpp"
#include "service/domain/names.hpp"

namespace oresight {

/// What is tracked of each camera. docs/camera-health.md defines them.
enum class Reading {
    background,
    walls,
    highlights,
    pieces,
    sharpness,
    saturation,
    colour,
    red_tint,
    blue_tint,
    piece_red_tint,
    piece_blue_tint
};
template <>
inline constexpr auto names_of<Reading> =
    spelled("background", "walls", "highlights", "pieces", "sharpness", "saturation", "colour", "red_tint",
            "blue_tint", "piece_red_tint", "piece_blue_tint");

/// Where most of a healthy camera's readings lie.
struct Range {
    double low = 0;
    double high = 0;

    friend bool operator==(Range, Range) = default;
};

using CameraBaseline = Each<Reading, std::optional<Range>>;
using Baseline = Each<Side, CameraBaseline>;

/// Throws `Error`.
Baseline read_baseline(const Path& file);
std::string to_yaml(const Baseline& baseline);

}  // namespace oresight
