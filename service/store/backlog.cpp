#include "service/store/backlog.hpp"

namespace oresight {

void Backlog::add(Change change) {
    if (!change.record && change.obligations.empty()) return;
    if (change.record) ++results_;
    changes_.push_back(std::move(change));
}

std::vector<Change> Backlog::take(std::size_t count) {
    std::vector<Change> taken;
    while (taken.size() < count && !orphans_.empty()) {
        taken.push_back({.obligations = {std::move(orphans_.extract(orphans_.begin()).mapped())}});
    }
    for (; taken.size() < count && !changes_.empty(); changes_.pop_front()) {
        if (changes_.front().record) --results_;
        taken.push_back(std::move(changes_.front()));
    }
    return taken;
}

void Backlog::put_back(std::vector<Change> changes) {
    for (const Change& change : changes) results_ += change.record ? 1U : 0U;
    changes_.insert(changes_.begin(), std::move_iterator(changes.begin()), std::move_iterator(changes.end()));
}

void Backlog::trim() {
    // Each of a result's files may also be touched, and then removed.
    constexpr std::size_t changes_for_a_result = 5;
    while (results_ > most_results_ || changes_.size() > changes_for_a_result * most_results_) {
        if (changes_.front().record) --results_;
        for (Obligation& obligation : changes_.front().obligations) adopt(std::move(obligation));
        changes_.pop_front();
    }
}

void Backlog::adopt(Obligation orphan) {
    const FileMark mark = orphan.receipt.mark();
    const std::pair key{orphan.lane, mark.file};
    if (!mark.stamp) {
        orphans_.erase(key);  // should the ledger know the file, its next sweep sees to that
        return;
    }
    Obligation& kept = orphans_[key];
    // A file that was only touched is still to be moved or deleted.
    if (!orphan.receipt.on_durable) orphan.receipt.on_durable = std::move(kept.receipt.on_durable);
    kept = std::move(orphan);
}

}  // namespace oresight
