#pragma once

#include <array>
#include <memory>

namespace oresight {

// Each of these lasts until its last copy is gone.

/// Keeps memory alive.
using Owner = std::shared_ptr<const void>;
/// A share of a `Budget`.
using Reservation = std::shared_ptr<const void>;
/// Keeps a listener called.
using Subscription = std::shared_ptr<const void>;
/// Keeps a clock stopped.
using Pause = std::shared_ptr<const void>;

inline Owner both(Owner first, Owner second) {
    return std::make_shared<std::array<Owner, 2>>(std::array{std::move(first), std::move(second)});
}

}  // namespace oresight
