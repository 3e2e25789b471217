#include "service/shifts/shift_report.hpp"

#include <set>

#include "service/store/journal_reader.hpp"

namespace oresight::shifts {
namespace {

std::int64_t watched_ms(const Totals& totals) {
    return totals.of(Sum::ready_ms) + totals.of(Sum::not_ready_ms);
}

/// Sums rows by shift, lane and recipe, and finds the time that none of them accounts for.
class Sums {
public:
    /// Between the two minutes of `known`, a daemon that ran has left its times.
    Sums(const Calendar& calendar, const Span& span, Span known) : known_(std::move(known)) {
        for (Minute start = span.from; start < span.to; start = shifts_.back().to) {
            Span& shift = shifts_.emplace_back(calendar.shift_at(start));
            shift.from = start;
            shift.to = std::min(shift.to, span.to);
        }
    }

    void add(const TotalsRow& row) {
        const auto shift = std::ranges::upper_bound(shifts_, row.key.minute, {}, &Span::to);
        if (shift == shifts_.end() || row.key.minute < shift->from) return;
        totals_[{shift->from, row.key.lane, row.key.recipe}].add(row.totals);
        std::int64_t& watched = watched_ms_[row.key.lane][shift->from];
        if (row.key.minute >= known_.from && row.key.minute < known_.to) watched += watched_ms(row.totals);
    }

    std::vector<Report::Line> lines() && {
        for (auto& [lane, watched] : watched_ms_) {
            for (const Span& shift : shifts_) add_stops(lane, shift, Milliseconds(watched[shift.from]));
        }
        std::vector<Report::Line> lines;
        lines.reserve(totals_.size());
        for (auto& [key, totals] : totals_) {
            lines.push_back({*std::ranges::lower_bound(shifts_, key.minute, {}, &Span::from), key.lane,
                             key.recipe, std::move(totals)});
        }
        return lines;
    }

private:
    void add_stops(const std::string& lane, const Span& shift, Milliseconds watched) {
        // The daemon looks at its lanes twice a second, and not just as a minute begins.
        constexpr std::chrono::seconds slack(2);
        const Milliseconds stopped =
            std::min(shift.to, known_.to) - std::max(shift.from, known_.from) - watched;
        if (stopped > slack)
            totals_[{shift.from, lane, ""}].add(Sum::not_ready_ms, "stopped", stopped.count());
    }

    const Span known_;
    std::vector<Span> shifts_;
    /// By the first minute of their shift.
    std::map<TotalsKey, Totals> totals_;
    std::map<std::string, std::map<Minute, std::int64_t>> watched_ms_;
};

}  // namespace

Report read_report(const Path& state, const Calendar& calendar, const Span& span, const std::string& lane,
                   WallTime now) {
    // Rows move from the journal to the history, so in this order none is missed.
    const std::vector<TotalsRow> latest = JournalReader(state).totals();
    std::optional<History> history;
    if (exists(History::path_in(state))) history.emplace(state, History::Access::read);

    constexpr std::chrono::seconds time_to_write(5);
    const Minute last = std::chrono::floor<Minute::duration>(now - time_to_write);
    const Minute first = (history ? history->first_minute() : std::nullopt).value_or(last);
    Sums sums(calendar, span, {first + Minute::duration(1), last});
    const auto add = [&](const TotalsRow& row) {
        if (lane.empty() || row.key.lane == lane) sums.add(row);
    };
    std::set<std::int64_t> latest_batches;
    for (const TotalsRow& row : latest) {
        add(row);
        latest_batches.insert(row.batch);
    }
    Report report{span, span.to > now};
    if (history) {
        history->visit_totals(span.from, span.to, [&](const TotalsRow& row) {
            if (!latest_batches.contains(row.batch)) add(row);
        });
        report.alarms = history->alarms(span.from, span.to);
    }
    std::erase_if(report.alarms, [&](const AlarmEpisode& episode) {
        return !lane.empty() && !episode.alarm.lane.empty() && episode.alarm.lane != lane;
    });
    report.lines = std::move(sums).lines();
    return report;
}

bool counts_as_missed(ShotFate fate) {
    using enum ShotFate;
    return fate != passed && fate != fired && fate != spared && fate != replaced;
}

std::int64_t missed_shots(const Totals& totals) {
    std::int64_t missed = 0;
    for (const ShotFate fate : all<ShotFate>)
        missed += counts_as_missed(fate) ? totals.of(Sum::shots, name_of(fate)) : 0;
    return missed;
}

}  // namespace oresight::shifts
