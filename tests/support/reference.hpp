#pragma once

#include "kernels/backend.hpp"

namespace oresight::test {

/// The inspection exactly as docs/inspection.md words it, a pixel at a time. It judges every back end.
Measurement reference(const Inspection& inspection);

}  // namespace oresight::test
