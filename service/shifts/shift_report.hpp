#pragma once

#include "service/base/json.hpp"
#include "service/shifts/calendar.hpp"
#include "service/store/history.hpp"

namespace oresight::shifts {

/// What the lanes did over some time.
struct Report {
    struct Line {
        /// As much of a shift as lies within the report.
        Span shift;
        std::string lane;
        /// Empty for the time in which the daemon did not run.
        std::string recipe;
        Totals totals;
    };

    Span span;
    /// It reaches into the future.
    bool is_running = false;
    /// By shift, lane and recipe.
    std::vector<Line> lines;
    std::vector<AlarmEpisode> alarms;
};

struct Plant {
    Path state;
    Calendar calendar;
    /// Those that are meant to run now.
    std::vector<std::string> lanes;
};

/// With no `lane`, of all. It can be read while a daemon runs. Throws `Error`.
Report read_report(const Plant& plant, const Span& span, const std::string& lane, WallTime now);

/// For people. Each cell is text.
struct Table {
    std::string title;
    std::vector<std::string> heads;
    /// So many columns come before those with numbers.
    std::size_t text_columns = 0;
    std::vector<std::vector<std::string>> rows;
};

/// As in "2027-01-07 22:00 CET to 2027-01-08 06:00 CET".
std::string period_of(const Report& report, const Calendar& calendar);
/// None where there is nothing to tell.
std::vector<Table> tables_of(const Report& report, const Calendar& calendar);

/// One object for each line, all with the same fields.
Json rows_of(const Report& report, const Calendar& calendar);
std::string totals_csv(const Report& report, const Calendar& calendar);
std::string alarms_csv(const Report& report, const Calendar& calendar);

/// The piece was to be blown and was not, although no neighbour was being spared.
bool counts_as_missed(ShotFate fate);
std::int64_t missed_shots(const Totals& totals);

}  // namespace oresight::shifts
