#pragma once

#include <functional>

#include "service/domain/alarms.hpp"
#include "service/domain/totals.hpp"
#include "service/store/journal.hpp"

namespace oresight {

/// The time for which an alarm stood. One that soon comes again is the same episode.
struct AlarmEpisode {
    Alarm alarm;
    /// When it was last seen to stand.
    WallTime until;
    std::int64_t times = 1;
    bool is_over = false;
};

/// A year of totals and alarms. They have a file of their own, so that neither the journal's bounds nor its
/// damage touch them. One thread at a time uses it. Failures throw `Error`, and damage `JournalDamaged`.
class History {
public:
    static constexpr int days_kept = 367;
    enum class Access { read, write };

    [[nodiscard]] static Path path_in(const Path& state) { return state / "history.db"; }

    /// For writing, it is made where there is none.
    History(const Path& state, Access access);
    ~History();

    /// All or nothing, and safe from a power cut. Each takes the place of its earlier self.
    void enter(std::span<const TotalsRow> rows, std::span<const AlarmEpisode> episodes);
    /// It counts the days that have any totals, so that a clock which is set wrongly removes none.
    void prune();

    [[nodiscard]] std::optional<Minute> first_minute(const std::string& lane);
    void visit_totals(Minute from, Minute to, const std::function<void(const TotalsRow&)>& visit);
    /// Those that stood at any time in between, oldest first.
    [[nodiscard]] std::vector<AlarmEpisode> alarms(WallTime from, WallTime to);

private:
    struct Database;
    std::unique_ptr<Database> database_;
};

}  // namespace oresight
