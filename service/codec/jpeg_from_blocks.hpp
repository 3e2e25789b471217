#pragma once

#include <string>

#include "kernels/jpeg_blocks.hpp"

namespace oresight {

/// A standard progressive JPEG. Throws `Error`.
std::string jpeg_from(const JpegBlocks& blocks);

}  // namespace oresight
