#include "service/store/history_keeper.hpp"

#include <random>

#include "service/base/priority.hpp"
#include "service/store/journal_file.hpp"
#include "service/store/journal_reader.hpp"

namespace oresight {

HistoryKeeper::HistoryKeeper(Path state, Journal& journal, Alarms& alarms)
    : state_(std::move(state)),
      journal_(journal),
      alarms_(alarms),
      alarm_(alarms, "history_unwritable"),
      draft_(std::int64_t{std::random_device()() / 2} << 31U),
      thread_([this](const std::stop_token& stop) {
          // By then a minute's results are synced, and its fates have come.
          constexpr std::chrono::minutes settling(2);
          stand_back_for_verdicts(0);
          // The pause keeps an alarm that flickers from wearing the disk.
          while (nudge_.wait_for(stop, std::chrono::hours(1))) {
              do_round(settling);
              sleep_unless_stopped(stop, std::chrono::seconds(2));
          }
      }) {}

HistoryKeeper::~HistoryKeeper() {
    thread_ = {};
    if (!last_look_) return;
    draft_.note({}, {}, wall_now(), {});
    do_round({});
}

void HistoryKeeper::note(std::span<const LaneState> lanes, Clock::time_point now) {
    const std::vector<Alarm> alarms = alarms_.active();
    // Rounding each difference would lose seconds in a shift.
    const auto look = std::chrono::floor<Milliseconds>(now);
    const std::scoped_lock lock(mutex_);
    draft_.note(lanes, alarms, wall_now(), look - std::exchange(last_look_, look).value_or(look));
    if (draft_.has_news()) nudge_.give();
}

void HistoryKeeper::do_round(std::chrono::minutes settling) {
    std::unique_lock lock(mutex_);
    const HistoryDraft::News news = draft_.news();
    lock.unlock();
    try {
        keep(news, settling);
        alarm_.clear();
        lock.lock();
        draft_.note_kept(news);
    } catch (const JournalLocked&) {
        return;  // if it lasts, the commits have an alarm for it
    } catch (const std::exception& error) {
        history_.reset();
        alarm_.raise(fmt::format("sorting goes on, but the reports' totals wait: {}", error.what()));
    }
}

void HistoryKeeper::keep(const HistoryDraft::News& news, std::chrono::minutes settling) {
    std::vector<TotalsRow> rows = JournalReader(state_).totals();
    std::erase_if(rows, [&, now = wall_now()](const TotalsRow& row) {
        return std::chrono::abs(now - row.key.minute) < settling;
    });
    const std::size_t moved = rows.size();
    rows.insert(rows.end(), news.rows.begin(), news.rows.end());
    try {
        if (!history_) history_.emplace(state_, History::Access::write);
        history_->enter(rows, news.episodes);
        if (Clock::now() >= next_pruning_) {
            history_->prune();
            next_pruning_ = Clock::now() + std::chrono::hours(1);
        }
    } catch (const JournalDamaged&) {
        set_aside();
        history_.emplace(state_, History::Access::write).enter(rows, news.episodes);
    }
    // Commits wait for each step.
    constexpr std::size_t step = 100;
    for (std::size_t done = 0; done < moved; done += step) {
        journal_.forget(std::span(rows).subspan(done, std::min(step, moved - done)));
    }
}

void HistoryKeeper::set_aside() {
    history_.reset();
    const Path folder = set_aside_database(History::path_in(state_));
    AlarmSwitch(alarms_, "history_set_aside")
        .raise(fmt::format("the reports' history was damaged, so it was moved to {} and a new one begun",
                           folder.string()));
}

}  // namespace oresight
