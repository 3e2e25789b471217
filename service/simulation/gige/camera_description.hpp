#pragma once

#include <cstdint>
#include <string>

#include "kernels/image.hpp"

namespace oresight {

/// Where the simulated camera keeps its clock, as two words with the high one first.
inline constexpr std::uint32_t clock_register = 0x400;
/// A 1 here asks for it.
inline constexpr std::uint32_t latch_register = 0x408;

/// The GenICam file of a camera that has frames of that size, for the registers of Aravis's fake camera.
std::string camera_description(Size size, bool has_clock);

}  // namespace oresight
