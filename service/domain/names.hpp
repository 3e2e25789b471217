#pragma once

#include "kernels/model.hpp"
#include "service/base/names.hpp"

namespace oresight {

// How users spell the kernels' enumerations.
template <>
inline constexpr auto names_of<Side> = spelled("front", "back");
template <>
inline constexpr auto names_of<Channel> = spelled("blue", "green", "red");
template <>
inline constexpr auto names_of<ChannelOrder> = spelled("bgr", "rgb");
template <>
inline constexpr auto names_of<FilterKind> = spelled("box", "gaussian", "sobel");
template <>
inline constexpr auto names_of<Filter::Form> = spelled("separable", "direct");

inline constexpr std::array both_sides = all<Side>;

constexpr std::span<const Side> sides_of(int cameras) {
    return std::span(both_sides).first(static_cast<std::size_t>(cameras));
}

constexpr Side other(Side side) {
    return side == Side::front ? Side::back : Side::front;
}

}  // namespace oresight
