#pragma once

#include <thread>

#include "service/base/ticker.hpp"
#include "service/store/history_draft.hpp"

namespace oresight {

/// Keeps the history on a thread of its own. Results are summed in the journal, in their own transaction, and
/// it moves each minute from there once that is over. Any thread may call it.
class HistoryKeeper {
public:
    HistoryKeeper(Path state, Journal& journal, Alarms& alarms);
    ~HistoryKeeper();
    HistoryKeeper(const HistoryKeeper&) = delete;
    HistoryKeeper& operator=(const HistoryKeeper&) = delete;

    /// About twice a second. It touches no disk.
    void note(std::span<const LaneState> lanes, Clock::time_point now);

private:
    /// Minutes that began within `settling` stay in the journal.
    void do_round(std::chrono::minutes settling);
    void keep(const HistoryDraft::News& news, std::chrono::minutes settling);
    void set_aside();

    const Path state_;
    Journal& journal_;
    Alarms& alarms_;
    const AlarmSwitch alarm_;

    std::mutex mutex_;
    HistoryDraft draft_;
    std::optional<std::chrono::time_point<Clock, Milliseconds>> last_look_;
    Nudge nudge_;

    std::optional<History> history_;
    Clock::time_point next_pruning_;
    std::jthread thread_;
};

}  // namespace oresight
