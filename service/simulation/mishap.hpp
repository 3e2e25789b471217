#pragma once

#include <vector>

#include "service/domain/names.hpp"

namespace oresight {

/// What can go wrong with a synthetic camera.
enum class Mishap { dim, dark, blur, glare, speck, frozen, dead, ahead };
template <>
inline constexpr auto names_of<Mishap> =
    spelled("dim", "dark", "blur", "glare", "speck", "frozen", "dead", "ahead");

/// Changes tight BGR rows as the mishap would. A frozen or dead camera, or a counter that is ahead, is a
/// matter of what gets sent.
void spoil(Mishap mishap, Size size, std::vector<std::uint8_t>& pixels);

/// Scales every level, as a change of lamp or exposure would.
void relight(double gain, std::span<std::uint8_t> pixels);

}  // namespace oresight
