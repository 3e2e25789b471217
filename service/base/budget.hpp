#pragma once

#include <memory>

#include "service/base/held.hpp"
#include "service/base/time.hpp"

namespace oresight {

/// Limits the frames, and their bytes, that are held at once. It always admits one, however large.
/// Any thread may call it, and a reservation may outlive it.
class Budget {
public:
    struct Amount {
        std::size_t frames = 0;
        std::size_t bytes = 0;
    };

    explicit Budget(Amount limit);

    /// An empty reservation where there is no room.
    [[nodiscard]] Reservation try_reserve(std::size_t bytes) const;
    [[nodiscard]] Reservation reserve(std::size_t bytes) const;
    [[nodiscard]] Reservation reserve_within(Clock::duration patience, std::size_t bytes) const;
    /// Succeeds whatever the limit.
    [[nodiscard]] Reservation overdraw(std::size_t bytes) const;

private:
    struct Account;
    [[nodiscard]] Reservation take(std::size_t bytes) const;

    std::shared_ptr<Account> account_;
};

}  // namespace oresight
