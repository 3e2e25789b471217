#include "service/eject/sightings.hpp"

namespace oresight::eject {
namespace {

/// How far apart two sightings place an edge that both show. Nothing where they cannot be of one piece.
std::optional<Clock::duration> mismatch(const Sighting& old, const Sighting& now, Clock::duration slack) {
    using std::chrono::abs;
    const auto [narrower, wider] = std::minmax({old.right - old.left, now.right - now.left});
    const int shared = std::min(old.right, now.right) - std::max(old.left, now.left);
    const bool both_are_whole = !(old.is_entering || old.is_leaving || now.is_entering || now.is_leaving);
    if (2 * shared < (both_are_whole ? wider : narrower)) return std::nullopt;

    Clock::duration error = std::max(-old.passage.overlap(now.passage), Clock::duration::zero());
    if (!old.is_leaving && !now.is_leaving) {
        error = abs(old.passage.start - now.passage.start);
    } else if (!old.is_entering && !now.is_entering) {
        error = abs(old.passage.end - now.passage.end);
    }
    if (error > slack + std::min(old.passage.length(), now.passage.length()) / 2) return std::nullopt;
    return error;
}

/// A frame's last row may cut a piece's tail into several parts.
bool is_remnant(const Sighting& old, const Sighting& now, Clock::duration slack) {
    constexpr int rim = 8;
    return now.is_leaving && now.left + rim >= old.left && now.right - rim <= old.right &&
           now.passage.start + slack >= old.passage.start && now.passage.end - slack <= old.passage.end;
}

}  // namespace

std::vector<const Sighting*> Sightings::earlier_of(std::span<const Sighting> news,
                                                   Clock::duration slack) const {
    struct Match {
        Clock::duration error;
        std::size_t old;
        std::size_t now;
    };
    std::vector<Match> matches;
    std::vector<const Sighting*> wholes(news.size());
    for (std::size_t index = 0; index < news.size(); ++index) {
        const Period passage = news[index].passage;
        auto old = std::ranges::lower_bound(last_, passage.start - 2 * longest_ - slack, {},
                                            [](const Sighting& one) { return one.passage.start; });
        for (; old != last_.end() && old->passage.start < passage.end + slack; ++old) {
            if (is_remnant(*old, news[index], slack)) wholes[index] = &*old;
            if (const auto error = mismatch(*old, news[index], slack)) {
                matches.push_back({*error, static_cast<std::size_t>(old - last_.begin()), index});
            }
        }
    }
    std::ranges::stable_sort(matches, {}, &Match::error);
    std::vector<const Sighting*> earlier(news.size());
    std::vector<bool> is_taken(last_.size());
    for (const Match& match : matches) {
        if (earlier[match.now] != nullptr || is_taken[match.old]) continue;
        earlier[match.now] = &last_[match.old];
        is_taken[match.old] = true;
    }
    std::ranges::transform(earlier, wholes, earlier.begin(), [](const Sighting* own, const Sighting* whole) {
        return own != nullptr ? own : whole;
    });
    return earlier;
}

std::vector<PieceId> Sightings::deferred_to(Period view) const {
    std::vector<PieceId> pieces;
    for (const Sighting& old : last_) {
        if (old.is_deferred && old.passage.start >= view.start) pieces.push_back(old.piece);
    }
    return pieces;
}

void Sightings::retime(const std::function<Period(Period)>& move) {
    longest_ = {};
    for (Sighting& old : last_) {
        old.passage = move(old.passage);
        longest_ = std::max(longest_, old.passage.length());
    }
    if (last_view_) last_view_ = move(*last_view_);
}

void Sightings::remember(std::vector<Sighting> sightings, Period view) {
    last_ = std::move(sightings);
    std::ranges::sort(last_, {}, [](const Sighting& one) { return one.passage.start; });
    longest_ = {};
    for (const Sighting& sighting : last_) longest_ = std::max(longest_, sighting.passage.length());
    if (last_view_) steps_.add(view.start - last_view_->start);
    last_view_ = view;
}

Clock::duration Sightings::slack_for(Period view, bool is_stated) const {
    constexpr Clock::duration least = Microseconds(500);
    constexpr Clock::duration most = Milliseconds(6);
    if (is_stated) return least;
    if (steps_.empty()) return most;
    return std::min(least + std::chrono::abs(view.start - last_view_->start - steps_.median()), most);
}

std::optional<Period> Sightings::view_after(Period view) const {
    if (steps_.empty()) return std::nullopt;
    const Clock::duration step = view.start - last_view_->start;
    if (std::chrono::abs(step - steps_.values().back()) > step / 4) return std::nullopt;
    return view.moved(step);
}

}  // namespace oresight::eject
