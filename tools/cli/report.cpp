#include <fmt/ranges.h>

#include "service/base/text.hpp"
#include "service/daemon/config.hpp"
#include "service/report/html.hpp"
#include "service/shifts/shift_report.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"

namespace oresight::tools {
namespace {

struct ReportJob {
    Path config;
    shifts::Wanted wanted;
    std::string lane;
    std::string format = "table";
    bool lists_alarms = false;
};

void print_table(const shifts::Table& table) {
    std::vector<std::vector<std::string>> rows{table.heads};
    rows.insert(rows.end(), table.rows.begin(), table.rows.end());
    std::vector<std::size_t> widths(table.heads.size());
    for (auto& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            widths[column] = std::max(widths[column], (row[column] = printable(row[column])).size());
        }
    }
    print_line("\n" + table.title);
    for (auto& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            row[column] = column < table.text_columns ? fmt::format("{:<{}}", row[column], widths[column])
                                                      : fmt::format("{:>{}}", row[column], widths[column]);
        }
        std::string line = fmt::format("  {}", fmt::join(row, "  "));
        print_line(line.erase(line.find_last_not_of(' ') + 1));
    }
}

std::string html_of(const shifts::Table& table) {
    const auto row_of = [&](const std::vector<std::string>& cells, std::string_view tag) {
        std::string row = "<tr>";
        for (std::size_t column = 0; column < cells.size(); ++column) {
            row +=
                fmt::format("<{0}{1}>{2}</{0}>", tag, column < table.text_columns ? "" : R"( class="number")",
                            report::escaped(cells[column]));
        }
        return row + "</tr>\n";
    };
    std::string html =
        fmt::format("<h2>{}</h2><table><thead>{}</thead>", table.title, row_of(table.heads, "th"));
    for (const auto& cells : table.rows) html += row_of(cells, "td");
    return html + "</table>";
}

void print_for_people(const shifts::Report& report, const shifts::Calendar& calendar, const ReportJob& job) {
    const bool is_html = job.format == "html";
    const std::string title =
        fmt::format("Report for {}{}", job.lane.empty() ? "" : job.lane + ", ", report.span.name);
    const std::vector<shifts::Table> tables = tables_of(report, calendar);
    const std::string period =
        period_of(report, calendar) + (tables.empty() ? ". Nothing was recorded then." : "");
    if (!is_html) {
        print_line(printable(title) + '\n' + period);
        std::ranges::for_each(tables, print_table);
        return;
    }
    std::string body = fmt::format("<p>{}</p>", period);
    for (const shifts::Table& table : tables) body += html_of(table);
    print_line(report::html_page(title, body));
}

Exit print_report(const ReportJob& job) {
    const Config config = read_config(job.config);
    shifts::Plant plant{config.state, shifts::Calendar(config.shifts)};
    for (const LaneConfig& lane : config.lanes) plant.lanes.push_back(lane.name);
    const shifts::Calendar& calendar = plant.calendar;
    const WallTime now = wall_now();
    const shifts::Report report = read_report(plant, calendar.span_of(job.wanted, now), job.lane, now);
    // A lane that is gone from the configuration may still have totals.
    if (report.lines.empty() && !job.lane.empty()) std::ignore = config.lane_named(job.lane);
    if (job.lists_alarms || job.format == "csv") {
        const std::string table =
            (job.lists_alarms ? shifts::alarms_csv : shifts::totals_csv)(report, calendar);
        print_line(std::string_view(table).substr(0, table.size() - 1));
    } else if (job.format == "jsonl") {
        for (const Json& row : rows_of(report, calendar)) print_line(to_line(row));
    } else {
        print_for_people(report, calendar, job);
    }
    flush_output();
    return Exit::done;
}

}  // namespace

void add_report_command(Command program) {
    Command command = program.subcommand(
        "report", "Sum up a shift, a day or any range: pieces, tonnes, shots, time and alarms");
    ReportJob& job = command.runs(print_report);
    command.path("--config", job.config, "The service configuration").required();
    command.text("--shift", job.wanted.shift, "current, last, or as in '2027-01-07 night'; last by default");
    command.text("--day", job.wanted.day, "Or today, yesterday or a date, from its first shift on");
    command.text("--from", job.wanted.from, "Or a start, as in 2027-01-07T06:00, by the plant's clock");
    command.text("--to", job.wanted.to, "The end, which is left out; now by default");
    command.text("--lane", job.lane, "Only this lane");
    const Option format = command.text("--format", job.format, "html is a page to print")
                              .one_of(std::vector<std::string>{"table", "html", "csv", "jsonl"})
                              .shows_default();
    command.flag("--alarms", job.lists_alarms, "Only the alarms, as CSV").excludes(format);
}

}  // namespace oresight::tools
