#include "service/store/feed.hpp"

#include <algorithm>

namespace oresight {

void Feed::publish(std::span<const SharedRecord> records) {
    const auto now = Clock::now();
    const std::scoped_lock lock(mutex_);
    for (const SharedRecord& record : records) {
        recent_.push_back({record, now});
        bytes_ += record->bytes();
        for (; recent_.size() > capacity_.results || bytes_ > capacity_.bytes; recent_.pop_front()) {
            bytes_ -= recent_.front().record->bytes();
        }
        newest_ = record->seq;
        if (record->result) {
            const std::scoped_lock counting(tally_mutex_);
            tallies_[record->lane].add(*record->result);
        }
        for (const Listener& listener : listeners_) listener(*record);
    }
}

Subscription Feed::listen(Listener listener) {
    const std::scoped_lock lock(mutex_);
    return {this,
            [this, entry = listeners_.insert(listeners_.end(), std::move(listener))](const void* /*feed*/) {
                const std::scoped_lock erasing(mutex_);
                listeners_.erase(entry);
            }};
}

Seq Feed::newest() const {
    const std::scoped_lock lock(mutex_);
    return newest_;
}

Tally Feed::tally(const std::string& lane) const {
    const std::scoped_lock lock(tally_mutex_);
    const auto found = tallies_.find(lane);
    return found == tallies_.end() ? Tally{} : found->second;
}

FeedReader::Page FeedReader::after(Seq seq, std::size_t limit) {
    std::unique_lock lock(feed_.mutex_);
    Page page{.newest = feed_.newest_};
    const auto& recent = feed_.recent_;
    auto next =
        std::ranges::upper_bound(recent, seq, {}, [](const auto& entry) { return entry.record->seq; });
    for (; next != recent.end() && page.records.size() < limit; ++next) page.records.push_back(next->record);
    lock.unlock();

    const Seq in_memory_after = page.records.empty() ? page.newest : page.records.front()->previous;
    if (seq >= in_memory_after) return page;
    if (auto older = journal_.after(seq, limit); !older.empty()) page.records = std::move(older);
    return page;
}

void FeedReader::read_on(Seq& cursor, std::size_t limit, const std::function<void(const Record&)>& take,
                         const std::function<void(const std::string&)>& take_gap) {
    const auto skip_to = [&](Seq last_gone) {
        if (last_gone <= cursor) return;
        take_gap(fmt::format(R"({{"gap":{{"from":{},"to":{}}}}})", std::exchange(cursor, last_gone) + 1,
                             last_gone));
    };
    const Page page = after(cursor, limit);
    if (page.records.empty()) skip_to(page.newest);
    for (const SharedRecord& record : page.records) {
        skip_to(record->previous);
        cursor = record->seq;
        take(*record);
    }
}

std::optional<FeedReader::Aged> FeedReader::newest(const std::optional<std::string>& lane,
                                                   const std::optional<std::string>& frame) {
    const auto since = [](Clock::time_point time) {
        return std::chrono::floor<Milliseconds>(Clock::now() - time);
    };
    std::unique_lock lock(feed_.mutex_);
    const auto& recent = feed_.recent_;
    const auto found = std::find_if(recent.rbegin(), recent.rend(), [&](const auto& entry) {
        return (!frame || entry.record->frame == frame) && (!lane || entry.record->lane == lane);
    });
    if (found != recent.rend()) return Aged{found->record, since(found->published)};
    // A wall clock that was set back must not make an old verdict look new.
    const Milliseconds least_age = since(recent.empty() ? feed_.started_ : recent.front().published);
    lock.unlock();

    SharedRecord record = journal_.newest(lane, frame);
    if (!record) return std::nullopt;
    return Aged{record, std::max(least_age, std::chrono::floor<Milliseconds>(wall_now() - record->time))};
}

}  // namespace oresight
