#pragma once

#include "kernels/backend.hpp"

namespace oresight {

/// The cores that this process may run on.
int usable_cores();

/// Ordinary, zeroed memory that returns to the system when freed. Throws `std::bad_alloc`.
HostMemory allocate_pages(std::size_t bytes);

}  // namespace oresight
