#include "service/base/budget.hpp"

#include <condition_variable>
#include <mutex>

namespace oresight {

struct Budget::Account {
    [[nodiscard]] bool has_room(std::size_t bytes) const {
        return used.frames == 0 || (used.frames < limit.frames && used.bytes + bytes <= limit.bytes);
    }

    Amount limit;
    Amount used;
    std::mutex mutex;
    std::condition_variable released;
};

Budget::Budget(Amount limit) : account_(std::make_shared<Account>()) {
    account_->limit = limit;
}

Reservation Budget::try_reserve(std::size_t bytes) const {
    const std::scoped_lock lock(account_->mutex);
    return account_->has_room(bytes) ? take(bytes) : nullptr;
}

Reservation Budget::reserve(std::size_t bytes) const {
    std::unique_lock lock(account_->mutex);
    account_->released.wait(lock, [&] { return account_->has_room(bytes); });
    return take(bytes);
}

Reservation Budget::reserve_within(Clock::duration patience, std::size_t bytes) const {
    std::unique_lock lock(account_->mutex);
    const bool has_room =
        account_->released.wait_for(lock, patience, [&] { return account_->has_room(bytes); });
    return has_room ? take(bytes) : nullptr;
}

Reservation Budget::overdraw(std::size_t bytes) const {
    const std::scoped_lock lock(account_->mutex);
    return take(bytes);
}

Reservation Budget::take(std::size_t bytes) const {
    ++account_->used.frames;
    account_->used.bytes += bytes;
    return {account_.get(), [account = account_, bytes](const void* /*same account*/) {
                const std::scoped_lock lock(account->mutex);
                --account->used.frames;
                account->used.bytes -= bytes;
                account->released.notify_all();
            }};
}

}  // namespace oresight
