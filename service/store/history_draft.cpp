#include "service/store/history_draft.hpp"

namespace oresight {
namespace {

/// An alarm that comes again within this time goes on with its episode.
constexpr std::chrono::minutes episode_gap(1);
/// While the history cannot be written, no more than this waits in memory.
constexpr std::size_t most_waiting = 100'000;

bool is_same(const Alarm& one, const Alarm& other) {
    return one.name == other.name && one.lane == other.lane;
}

}  // namespace

void HistoryDraft::note(std::span<const LaneState> lanes, std::span<const Alarm> alarms, WallTime now,
                        Milliseconds passed) {
    const auto minute = std::chrono::floor<Minute::duration>(now);
    if (minute != std::chrono::floor<Minute::duration>(std::exchange(last_look_, now))) has_news_ = true;
    for (const auto& [lane, recipe, obstacle] : lanes) {
        const TotalsKey key{minute, lane, recipe};
        // A clock that is set back may bring a minute again, whose first row must stay.
        const auto [row, is_new] = rows_.try_emplace(key, TotalsRow{key, batch_});
        if (is_new) ++batch_;
        row->second.totals.add(obstacle.empty() ? Sum::ready_ms : Sum::not_ready_ms, obstacle,
                               passed.count());
    }
    while (rows_.size() > most_waiting) rows_.erase(rows_.begin());
    note_alarms(alarms, now);
}

void HistoryDraft::note_alarms(std::span<const Alarm> alarms, WallTime now) {
    for (AlarmEpisode& episode : episodes_) {
        const auto is_own = [&](const Alarm& alarm) { return is_same(alarm, episode.alarm); };
        if (!episode.is_over && std::ranges::none_of(alarms, is_own)) has_news_ = episode.is_over = true;
    }
    for (const Alarm& alarm : alarms) {
        const auto episode = std::ranges::find_if(episodes_, [&](const AlarmEpisode& one) {
            return is_same(alarm, one.alarm) && (!one.is_over || now - one.until < episode_gap);
        });
        if (episode == episodes_.end()) {
            if (episodes_.size() < most_waiting) episodes_.push_back({alarm, now});
            has_news_ = true;
            continue;
        }
        if (std::exchange(episode->is_over, false)) ++episode->times;
        episode->alarm.message = alarm.message;
        episode->until = std::max(episode->until, now);
    }
}

HistoryDraft::News HistoryDraft::news() {
    has_news_ = false;
    News news{.episodes = episodes_};
    for (const auto& [key, row] : rows_) news.rows.push_back(row);
    return news;
}

void HistoryDraft::note_kept(const News& news) {
    const auto minute = std::chrono::floor<Minute::duration>(last_look_);
    for (const TotalsRow& kept : news.rows) {
        const auto row = rows_.find(kept.key);
        if (row != rows_.end() && kept.key.minute != minute && row->second.totals == kept.totals) {
            rows_.erase(row);
        }
    }
    std::erase_if(episodes_, [&](const AlarmEpisode& episode) {
        return last_look_ - episode.until >= episode_gap &&
               std::ranges::any_of(news.episodes, [&](const AlarmEpisode& kept) {
                   return kept.is_over && kept.until == episode.until && is_same(kept.alarm, episode.alarm);
               });
    });
}

}  // namespace oresight
