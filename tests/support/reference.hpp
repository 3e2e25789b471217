#pragma once

#include "kernels/backend.hpp"

namespace oresight::test {

/// The inspection exactly as docs/inspection.md words it, a pixel at a time. It judges every back end.
Measurement reference(const Inspection& inspection);

/// The same for an image stage, in tight rows.
std::vector<std::uint8_t> reference(const Stage& stage, const Raster& input);

}  // namespace oresight::test
