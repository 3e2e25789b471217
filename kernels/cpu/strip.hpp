#pragma once

#include <string>

#include "kernels/backend.hpp"
#include "kernels/cpu/sieve.hpp"
#include "kernels/cpu/solid_cells.hpp"

namespace oresight::cpu {

/// Strips start on multiples of this, which is an even row and a presence row at every step.
inline constexpr int strip_alignment = 8;

/// Rows `first_row` up to, but not including, `end_row`.
struct Strip {
    int first_row = 0;
    int end_row = 0;
};

/// The strip's part of `sum` and `area`. For a front frame it also fills the strip's rows of `solid`.
/// Where the inspection has a grid, it adds the strip's rows to `counts`.
Measurement measure_strip(const Inspection& inspection, const Sieve& sieve, Strip strip, SolidCells& solid,
                          Rows<CellCount>& counts);

/// The instruction set that `measure_strip` runs on.
std::string instruction_set();

}  // namespace oresight::cpu
