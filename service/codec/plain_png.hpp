#pragma once

#include "service/codec/samples.hpp"

namespace oresight {

/// Reads what cameras write, 8-bit grey or RGB in one pass, with ISA-L, which is much faster than
/// libpng's zlib. Nothing where anything about the file is amiss, so that libpng can say what.
std::optional<Samples> read_plain_png(Bytes file, Size size, int channels, const Allocate& allocate);

}  // namespace oresight
