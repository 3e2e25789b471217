#include "service/core/log.hpp"
#include "service/daemon/config.hpp"
#include "service/store/journal_reader.hpp"
#include "tools/commands.hpp"
#include "tools/output.hpp"

namespace oresight::tools {

Exit export_results(const ExportJob& job) {
    if (job.config.empty() && job.state.empty()) throw Error("give --config FILE or --state FOLDER");
    const WallTime from = job.from.empty() ? WallTime::min() : parse_iso(job.from);
    const WallTime to = job.to.empty() ? WallTime::max() : parse_iso(job.to);
    if (from >= to) throw Error("--from must be before --to");
    JournalReader journal(job.state.empty() ? read_config(job.config).state : job.state);

    if (job.format == Format::csv) print_line(csv_header(CsvColumns::live));
    const SharedRecord newest = journal.newest(std::nullopt, std::nullopt);
    std::size_t written = 0;
    Record last{.time = WallTime::min()};
    // Short reads let the daemon trim its log however slowly the output is taken. The wall clock can step,
    // so every result is looked at.
    while (newest && last.seq < newest->seq && !output_has_failed()) {
        const auto page = journal.after(last.seq, 1024);
        if (page.empty()) break;
        for (const SharedRecord& record : page) {
            if (record->previous > last.seq && record->time > from && last.time < to) {
                log::warning("results {} to {} are not in the journal; they were pruned or lost",
                             last.seq + 1, record->previous);
            }
            last = {.seq = record->seq, .time = record->time};
            if (record->time < from || record->time >= to ||
                (!job.lane.empty() && record->lane != job.lane)) {
                continue;
            }
            print_line(job.format == Format::csv ? csv_row(record->json, CsvColumns::live) : record->json);
            ++written;
        }
    }
    flush_output();
    log::info("{} results", written);
    return Exit::done;
}

}  // namespace oresight::tools
