#include "service/store/backlog.hpp"

namespace oresight {

void Backlog::count(const Change& change) {
    if (change.record) used_ = {used_.results + 1, used_.bytes + change.record->bytes()};
}

void Backlog::add(Change change) {
    count(change);
    changes_.push_back(std::move(change));
}

Change Backlog::take_oldest() {
    Change change = std::move(changes_.front());
    changes_.pop_front();
    if (change.record) {
        used_ = {used_.results - 1, used_.bytes - std::min(used_.bytes, change.record->bytes())};
    }
    return change;
}

std::vector<Change> Backlog::take(std::size_t count) {
    std::vector<Change> taken;
    while (taken.size() < count && !orphans_.empty()) {
        auto orphan = orphans_.extract(orphans_.begin());
        taken.push_back({.recipient = orphan.key().first, .marks = {{orphan.key().second, orphan.mapped()}}});
    }
    while (taken.size() < count && !totals_.empty()) {
        auto totals = totals_.extract(totals_.begin());
        const auto& [recipient, minute, recipe] = totals.key();
        taken.push_back({.recipient = recipient,
                         .account = {minute, recipe},
                         .carried = std::make_shared<Totals>(std::move(totals.mapped()))});
    }
    while (taken.size() < count && !changes_.empty()) taken.push_back(take_oldest());
    return taken;
}

void Backlog::put_back(std::vector<Change> changes) {
    for (const Change& change : changes) count(change);
    changes_.insert(changes_.begin(), std::move_iterator(changes.begin()), std::move_iterator(changes.end()));
}

std::size_t Backlog::trim() {
    // Each of a result's files may also be removed.
    constexpr std::size_t changes_for_a_result = 3;
    const std::size_t before = used_.results;
    while (used_.results > bounds_.results || used_.bytes > bounds_.bytes ||
           changes_.size() > changes_for_a_result * bounds_.results) {
        const Change change = take_oldest();
        if (change.counts()) {
            change.add_to(totals_[{change.recipient, change.account.minute, change.account.recipe}]);
        }
        for (const auto& [file, stamp] : change.marks) {
            // Should the ledger know a file that was removed, its next sweep sees to that.
            orphans_.erase({change.recipient, file});
            if (stamp) orphans_.emplace(std::pair(change.recipient, file), *stamp);
        }
    }
    return before - used_.results;
}

}  // namespace oresight
