#include "service/base/log.hpp"
#include "service/daemon/config.hpp"
#include "service/domain/result.hpp"
#include "service/store/journal_scan.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"

namespace oresight::tools {
namespace {

struct ExportJob {
    Path config;
    Path state;
    std::string from;
    std::string to;
    std::string lane;
    bool with_fates = false;
    Format format = Format::csv;
};

Exit export_results(const ExportJob& job) {
    if (job.config.empty() && job.state.empty()) throw Error("give --config FILE or --state FOLDER");
    Selection selection{.lane = job.lane};
    selection.set_times(job.from, job.to);
    JournalReader journal(job.state.empty() ? read_config(job.config).state : job.state);

    JournalScan scan(journal, selection);
    ResultShape shape = journal.shape_of(job.lane);
    shape.has_fates = job.with_fates;
    const ResultCsv csv(true, shape);
    if (job.format == Format::csv) print_line(csv.header());
    std::size_t written = 0;
    for (auto page = scan.next(); page && !output_has_failed(); page = scan.next()) {
        for (const auto& [first, last] : page->gaps) {
            log::warning("results {} to {} are not in the journal; they were pruned or lost", first, last);
        }
        const auto fates = job.with_fates && !page->records.empty()
                               ? journal.fates_of(page->records.front()->seq, page->records.back()->seq)
                               : std::map<Seq, Fates>();
        for (const SharedRecord& record : page->records) {
            const auto own = fates.find(record->seq);
            const std::string json =
                own == fates.end() ? record->json : with_fates(record->json, own->second);
            print_line(job.format == Format::csv ? csv.rows(json) : json);
        }
        written += page->records.size();
    }
    flush_output();
    log::info("{} results", written);
    return Exit::done;
}

}  // namespace

void add_export_command(Command program) {
    Command command = program.subcommand("export", "Write the journal's results for a range of time");
    ExportJob& job = command.runs(export_results);
    Option config = command.path("--config", job.config, "The service configuration");
    config.excludes(command.path("--state", job.state, "Or its state folder"));
    command.text("--from", job.from, "The start, as in 2027-01-02T06:00; UTC unless it has an offset");
    command.text("--to", job.to, "The end, which is left out");
    command.text("--lane", job.lane, "Only this lane");
    command.flag("--fates", job.with_fates, "Add what the PLC and the nozzles did with each");
    command.choice("--format", job.format, std::array{Format::csv, Format::jsonl}, "csv by default");
}

}  // namespace oresight::tools
