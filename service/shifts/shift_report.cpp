#include "service/shifts/shift_report.hpp"

#include <set>

#include "service/store/journal_reader.hpp"

namespace oresight::shifts {
namespace {

/// Sums rows by shift, lane and recipe, and finds the time that none of them accounts for.
class Sums {
public:
    /// A daemon that ran has left its times for each minute before `last`.
    Sums(const Calendar& calendar, const Span& span, Minute last) : last_(last) {
        for (Minute start = span.from; start < span.to; start = shifts_.back().to) {
            Span& shift = shifts_.emplace_back(calendar.shift_at(start));
            shift.from = start;
            shift.to = std::min(shift.to, span.to);
        }
    }

    /// From then on, the lane was stopped where it has no times. It comes before the rows.
    void expect(const std::string& lane, Minute first) {
        Expected& expected = expected_[lane] = {first};
        for (const Span& shift : shifts_) {
            expected.missing.emplace_back(std::min(shift.to, last_) - std::max(shift.from, first));
        }
    }

    void add(const TotalsRow& row) {
        const auto& [minute, lane, recipe] = row.key;
        const auto shift = std::ranges::upper_bound(shifts_, minute, {}, &Span::to);
        if (shift == shifts_.end() || minute < shift->from) return;
        const auto place = static_cast<std::size_t>(shift - shifts_.begin());
        totals_[{place, lane, recipe}].add(row.totals);
        if (const auto own = expected_.find(lane);
            own != expected_.end() && minute >= own->second.first && minute < last_) {
            own->second.missing[place] -=
                Milliseconds(row.totals.of(Sum::ready_ms) + row.totals.of(Sum::not_ready_ms));
        }
    }

    std::vector<Report::Line> lines() && {
        // The daemon looks at its lanes twice a second, and not just as a minute begins.
        constexpr std::chrono::seconds slack(2);
        for (const auto& [lane, expected] : expected_) {
            for (std::size_t shift = 0; shift < shifts_.size(); ++shift) {
                if (expected.missing[shift] > slack) {
                    totals_[{shift, lane, ""}].add(Sum::not_ready_ms, "stopped",
                                                   expected.missing[shift].count());
                }
            }
        }
        std::vector<Report::Line> lines;
        lines.reserve(totals_.size());
        for (auto& [key, totals] : totals_) {
            const auto& [shift, lane, recipe] = key;
            lines.push_back({shifts_[shift], lane, recipe, std::move(totals)});
        }
        return lines;
    }

private:
    struct Expected {
        Minute first;
        /// For each shift.
        std::vector<Milliseconds> missing;
    };

    const Minute last_;
    std::vector<Span> shifts_;
    std::map<std::tuple<std::size_t, std::string, std::string>, Totals> totals_;
    std::map<std::string, Expected> expected_;
};

}  // namespace

Report read_report(const Plant& plant, const Span& span, const std::string& lane, WallTime now) {
    // Rows move from the journal to the history, so in this order none is missed.
    const bool has_history = exists(History::path_in(plant.state));
    const std::vector<TotalsRow> latest = has_history && !has_journal(plant.state)
                                              ? std::vector<TotalsRow>()
                                              : JournalReader(plant.state).totals();
    std::optional<History> history;
    if (has_history) history.emplace(plant.state, History::Access::read);

    constexpr std::chrono::seconds time_to_write(5);
    Sums sums(plant.calendar, span, std::chrono::floor<Minute::duration>(now - time_to_write));
    const auto is_wanted = [&](const std::string& name) { return lane.empty() || name == lane; };
    for (const std::string& name : plant.lanes) {
        const auto first = history && is_wanted(name) ? history->first_minute(name) : std::nullopt;
        if (first) sums.expect(name, *first + Minute::duration(1));
    }
    std::set<std::int64_t> latest_batches;
    for (const TotalsRow& row : latest) {
        if (is_wanted(row.key.lane)) sums.add(row);
        latest_batches.insert(row.batch);
    }
    Report report{span, span.to > now};
    if (history) {
        history->visit_totals(span.from, span.to, [&](const TotalsRow& row) {
            if (is_wanted(row.key.lane) && !latest_batches.contains(row.batch)) sums.add(row);
        });
        report.alarms = history->alarms(span.from, span.to);
    }
    std::erase_if(report.alarms, [&](const AlarmEpisode& episode) {
        return !episode.alarm.lane.empty() && !is_wanted(episode.alarm.lane);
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
    for (const ShotFate fate : all<ShotFate>) {
        missed += counts_as_missed(fate) ? totals.of(Sum::shots, name_of(fate)) : 0;
    }
    return missed;
}

}  // namespace oresight::shifts
