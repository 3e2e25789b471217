#include "service/pipeline/strip_order.hpp"

#include "service/pieces/stream.hpp"

namespace oresight {
namespace {

/// A larger jump is a counter that was set anew.
constexpr std::uint64_t largest_gap = 1000;

}  // namespace

void StripOrder::add(Pair pair, Clock::time_point now) {
    const Frame& frame = pair.any_half().frame;
    const auto number = pair.treatment().recipe->is_stream() ? strip_number(frame.id) : std::nullopt;
    if (!number || frame.is_stale || pair.is_late_partner) {
        if (!pair.treatment().recipe->is_stream() && !frame.is_stale) {
            release_all(now);
            next_.reset();
        }
        return ready_.push_back(std::move(pair));
    }

    if (!pair.fault) pair.fault = misplacement_of(pair, *number, now);
    // A fault may be of a counter that has since been set anew, so it moves nothing but its own place.
    if (pair.obstacle() && number != next_) return ready_.push_back(std::move(pair));

    const bool is_ahead =
        next_ && *number >= *next_ && *number - *next_ <= largest_gap && !held_.contains(*number);
    if (!is_ahead) {
        release_all(now);
        given_up_.clear();
        seen_.clear();
        next_ = first_ = *number;
    }
    if (!pair.obstacle()) seen_[*number] = likeness_of(pair);
    if (seen_.size() > largest_gap) seen_.erase(seen_.begin());
    if (held_.empty()) held_until_ = now + settings_.longest_hold;
    held_.emplace(*number, std::move(pair));
    while (!held_.empty() && held_.begin()->first == next_) release_next(now);
}

std::optional<Fault> StripOrder::misplacement_of(const Pair& pair, std::uint64_t number,
                                                 Clock::time_point now) {
    std::erase_if(given_up_, [&](const auto& entry) { return now - entry.second > settings_.memory; });
    if (given_up_.erase(number) > 0) {
        return Fault{FaultCode::unreadable, "it came after the strips that follow it"};
    }
    // From its first strip again is another run of the same recording.
    const auto earlier = number == first_ ? seen_.end() : seen_.find(number);
    const bool is_sent_again =
        earlier != seen_.end() && !pair.obstacle() && earlier->second == likeness_of(pair);
    if (is_sent_again || pair.is_stale()) {
        return Fault{FaultCode::duplicate, "this strip has been judged before"};
    }
    return std::nullopt;
}

StripOrder::Likeness StripOrder::likeness_of(const Pair& pair) {
    return {pair.any_half().finding->size, pair.inspected(Side::front).totals,
            pair.inspected(Side::back).totals};
}

void StripOrder::release_next(Clock::time_point now) {
    auto first = held_.extract(held_.begin());
    for (std::uint64_t lost = next_.value(); lost < first.key(); ++lost) given_up_[lost] = now;
    while (given_up_.size() > largest_gap) given_up_.erase(given_up_.begin());
    next_ = first.key() + 1;
    ready_.push_back(std::move(first.mapped()));
}

void StripOrder::release_all(Clock::time_point now) {
    while (!held_.empty()) release_next(now);
}

std::optional<Pair> StripOrder::take(Clock::time_point now) {
    if (now >= next_release()) release_all(now);
    if (ready_.empty()) return std::nullopt;
    Pair pair = std::move(ready_.front());
    ready_.pop_front();
    return pair;
}

}  // namespace oresight
