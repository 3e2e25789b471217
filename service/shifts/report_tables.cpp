#include "service/shifts/shift_report.hpp"

namespace oresight::shifts {
namespace {

using Cells = std::vector<std::string>;
/// Totals under the cells that name them.
using Groups = std::vector<std::pair<Cells, Totals>>;

struct Column {
    std::string head;
    std::function<std::string(const Totals&)> cell;
};

std::string with_thousands(std::int64_t count) {
    std::string digits = std::to_string(count);
    for (auto place = std::ssize(digits) - 3; place > 0; place -= 3) {
        digits.insert(digits.begin() + place, ',');
    }
    return digits;
}

std::string percent_of(std::int64_t part, std::int64_t whole) {
    return whole == 0 ? ""
                      : fmt::format("{:.1f}%", 100 * static_cast<double>(part) / static_cast<double>(whole));
}

std::string duration_text(std::int64_t ms) {
    const std::chrono::hh_mm_ss time(std::chrono::round<std::chrono::seconds>(Milliseconds(ms)));
    return fmt::format("{}:{:02}:{:02}", time.hours().count(), time.minutes().count(),
                       time.seconds().count());
}

std::string spoken(std::string name) {
    std::ranges::replace(name, '_', ' ');
    return name;
}

Column count_column(std::string head, Sum sum, std::optional<std::string> name = {}) {
    return {std::move(head), [sum, name = std::move(name)](const Totals& totals) {
                return with_thousands(name ? totals.of(sum, *name) : totals.of(sum));
            }};
}

Column tonnes_column(std::string head, std::string_view decision) {
    return {std::move(head), [decision](const Totals& totals) {
                if (totals.by_name(Sum::milligrams).empty()) return std::string();
                return fmt::format(
                    fmt::runtime(totals.of(Sum::milligrams) < 1'000'000'000 ? "{:.6f}" : "{:.3f}"),
                    static_cast<double>(totals.of(Sum::milligrams, decision)) / 1e9);
            }};
}

Table table_of(std::string title, Cells heads, const Groups& groups, const std::vector<Column>& columns,
               std::initializer_list<Sum> needed) {
    Table table{std::move(title), std::move(heads)};
    table.text_columns = table.heads.size();
    for (const Column& column : columns) table.heads.push_back(column.head);
    for (const auto& group : groups) {
        if (std::ranges::none_of(needed, [&](Sum sum) { return group.second.of(sum) > 0; })) continue;
        Cells& row = table.rows.emplace_back(group.first);
        for (const Column& column : columns) row.push_back(column.cell(group.second));
    }
    return table;
}

/// A lane with several recipes also gets their sum.
Groups by_recipe(const Report& report) {
    std::map<std::string, std::map<std::string, Totals>> lanes;
    for (const Report::Line& line : report.lines) {
        if (line.totals.of(Sum::results) > 0) lanes[line.lane][line.recipe].add(line.totals);
    }
    Groups groups;
    for (const auto& [lane, recipes] : lanes) {
        Totals sum;
        for (const auto& [recipe, totals] : recipes) {
            groups.emplace_back(Cells{lane, recipe}, totals);
            sum.add(totals);
        }
        if (recipes.size() > 1) groups.emplace_back(Cells{lane, "(all)"}, sum);
    }
    return groups;
}

Groups by_class(const Groups& recipes) {
    Groups groups;
    for (const auto& [names, totals] : recipes) {
        std::map<std::string, Totals> kinds;
        for (const Sum sum : {Sum::accepted, Sum::rejected}) {
            for (const auto& [kind, pieces] : totals.by_name(sum)) kinds[kind].add(sum, "", pieces);
        }
        if (kinds.size() == 1 && kinds.contains("")) continue;
        for (const auto& [kind, own] : kinds) {
            groups.emplace_back(Cells{names[0], names[1], kind.empty() ? "(none)" : kind}, own);
        }
    }
    return groups;
}

Groups by_shift(const Report& report) {
    Groups groups;
    for (const Report::Line& line : report.lines) {
        const Cells names{line.shift.name, line.lane};
        if (groups.empty() || groups.back().first != names) groups.emplace_back(names, Totals());
        groups.back().second.add(line.totals);
    }
    return groups.empty() || groups.front().first[0] == groups.back().first[0] ? Groups() : groups;
}

Table time_table(const Report& report) {
    std::map<std::string, Totals> lanes;
    for (const Report::Line& line : report.lines) lanes[line.lane].add(line.totals);
    Table table{"Time", {"Lane", "State", "Time", "Share"}, 2};
    for (const auto& [lane, totals] : lanes) {
        const std::int64_t whole = totals.of(Sum::ready_ms) + totals.of(Sum::not_ready_ms);
        if (whole == 0) continue;
        table.rows.push_back({lane, "ready", duration_text(totals.of(Sum::ready_ms)),
                              percent_of(totals.of(Sum::ready_ms), whole)});
        for (const auto& [cause, ms] : totals.by_name(Sum::not_ready_ms)) {
            table.rows.push_back(
                {lane, "not ready: " + spoken(cause), duration_text(ms), percent_of(ms, whole)});
        }
    }
    return table;
}

Table alarm_table(const Report& report, const Calendar& calendar) {
    constexpr std::size_t most_listed = 200;
    const auto listed = std::span(report.alarms).last(std::min(report.alarms.size(), most_listed));
    Table table{listed.size() == report.alarms.size()
                    ? "Alarms"
                    : fmt::format("The last {} of {} alarms", listed.size(), report.alarms.size()),
                {"From", "Lasted", "Lane", "Alarm", "Message"},
                5};
    for (const auto& [alarm, until, times, is_over] : listed) {
        const auto lasted = std::chrono::floor<Milliseconds>(until - alarm.since);
        table.rows.push_back({calendar.format("%F %T", alarm.since),
                              duration_text(lasted.count()) + (is_over ? "" : " or more"), alarm.lane,
                              spoken(alarm.name) + (times > 1 ? fmt::format(", {} times", times) : ""),
                              alarm.message});
    }
    return table;
}

}  // namespace

std::string period_of(const Report& report, const Calendar& calendar) {
    constexpr const char* fields = "%F %H:%M %Z";
    return fmt::format("{} to {}{}", calendar.format(fields, report.span.from),
                       calendar.format(fields, report.span.to), report.is_running ? "; not over yet" : "");
}

std::vector<Table> tables_of(const Report& report, const Calendar& calendar) {
    Totals whole;
    for (const Report::Line& line : report.lines) whole.add(line.totals);
    const std::vector<Column> pieces{
        count_column("Accepted", Sum::accepted),
        count_column("Rejected", Sum::rejected),
        {"Accept rate", [](const Totals& totals) {
             return percent_of(totals.of(Sum::accepted), totals.of(Sum::accepted) + totals.of(Sum::rejected));
         }}};
    std::vector<Column> feed = pieces;
    if (whole.of(Sum::milligrams) > 0) {
        feed.insert(feed.end(),
                    {tonnes_column("Est. t accepted", "accept"), tonnes_column("Est. t rejected", "reject")});
    }
    feed.insert(feed.end(),
                {count_column("Results", Sum::results), count_column("Faults", Sum::results, "fault"),
                 count_column("Suspect", Sum::suspect)});

    std::vector<Column> shots{
        count_column("Fired", Sum::shots, "fired"),
        {"Missed", [](const Totals& totals) { return with_thousands(missed_shots(totals)); }}};
    for (const auto& [fate, count] : whole.by_name(Sum::shots)) {
        if (fate == "spared") shots.insert(shots.begin() + 1, count_column("Spared", Sum::shots, fate));
        if (counts_as_missed(named<ShotFate>(fate).value_or(ShotFate::passed))) {
            shots.push_back(count_column("Of those, " + fate, Sum::shots, fate));
        }
    }
    const Groups recipes = by_recipe(report);
    const Cells heads{"Lane", "Recipe"};
    std::vector<Table> tables{
        table_of("Pieces", heads, recipes, feed, {Sum::results}),
        table_of("Classes", {"Lane", "Recipe", "Class"}, by_class(recipes), pieces,
                 {Sum::accepted, Sum::rejected}),
        table_of("Shots", heads, recipes, shots, {Sum::shots}),
        table_of("Results for the PLC", heads, recipes,
                 {count_column("Taken", Sum::plc, "taken"), count_column("Late", Sum::plc, "late"),
                  count_column("Missed", Sum::plc, "missed")},
                 {Sum::plc}),
        time_table(report),
        table_of("Shifts", {"Shift", "Lane"}, by_shift(report), feed, {Sum::results}),
        alarm_table(report, calendar)};
    std::erase_if(tables, [](const Table& table) { return table.rows.empty(); });
    return tables;
}

}  // namespace oresight::shifts
