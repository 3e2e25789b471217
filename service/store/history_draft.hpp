#pragma once

#include "service/store/history.hpp"

namespace oresight {

struct LaneState {
    std::string lane;
    std::string recipe;
    /// Empty where it is ready.
    std::string_view obstacle;
};

/// Turns frequent looks at the lanes and the alarms into what the history keeps of them. It has no clock and
/// no threads.
class HistoryDraft {
public:
    struct News {
        std::vector<TotalsRow> rows;
        std::vector<AlarmEpisode> episodes;
    };

    /// Its rows' batches count from there, where no other run of the daemon has any.
    explicit HistoryDraft(std::int64_t batch) : batch_(batch) {}

    /// So things have stood for the time `passed`.
    void note(std::span<const LaneState> lanes, std::span<const Alarm> alarms, WallTime now,
              Milliseconds passed);
    /// A minute or an alarm has begun or ended since the last `news`.
    [[nodiscard]] bool has_news() const { return has_news_; }
    /// All that may differ from what the history has.
    [[nodiscard]] News news();
    /// The history has those now.
    void note_kept(const News& news);

private:
    void note_alarms(std::span<const Alarm> alarms, WallTime now);

    std::int64_t batch_;
    WallTime last_look_;
    /// Those of the minute in hand, and of earlier ones that are not yet kept.
    std::map<TotalsKey, TotalsRow> rows_;
    std::vector<AlarmEpisode> episodes_;
    bool has_news_ = false;
};

}  // namespace oresight
