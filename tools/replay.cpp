#include "service/capture/recording.hpp"
#include "service/core/log.hpp"
#include "service/core/text.hpp"
#include "service/model/recipe_reader.hpp"
#include "service/pipeline/lane.hpp"
#include "tools/commands.hpp"
#include "tools/output.hpp"

namespace oresight::tools {
namespace {

class Printer {
public:
    Printer(Format format, const Recording& recording) : format_(format) {
        constexpr std::size_t widest = 40;
        for (std::size_t pair = 0; pair < recording.size(); ++pair) {
            frame_width_ = std::clamp(recording.id(pair).size(), frame_width_, widest);
        }
        if (format == Format::csv) print_line(csv_header(CsvColumns::replay));
        if (format == Format::table) {
            print_line(row("frame", "decision", "span", "area", "sum_front", "sum_back", "sum", "grade"));
        }
    }

    void print(const Result& result) const {
        switch (format_) {
            case Format::jsonl: return print_line(to_json(result));
            case Format::csv: return print_line(csv_row(to_json(result), CsvColumns::replay));
            case Format::table: return print_line(printable(table_row(result)));
        }
    }

private:
    template <typename... Numbers>
    [[nodiscard]] std::string row(std::string_view frame, std::string_view decision,
                                  const Numbers&... numbers) const {
        return fmt::format("{:<{}}  {:<8}", frame, frame_width_, decision) +
               (std::string() + ... + fmt::format(" {:>9}", numbers));
    }

    [[nodiscard]] std::string table_row(const Result& result) const {
        if (const Fault* fault = result.fault()) {
            return fmt::format("{} {}: {}", row(result.frame, "fault"), name_of(fault->code), fault->message);
        }
        const Verdict& verdict = *result.verdict();
        return row(result.frame, name_of(verdict.decision), verdict.span, verdict.area, verdict.sum_front,
                   verdict.sum_back, verdict.sum(), fmt::format("{:.4f}", verdict.grade));
    }

    Format format_;
    std::size_t frame_width_ = 5;
};

}  // namespace

Exit replay(const RecordingJob& job) {
    const auto recipe = std::make_shared<Recipe>(read_recipe(job.recipe).recipe);
    const Recording recording(job.recording, recipe->cameras);
    Supervision supervision;
    Engine engine(job.backend, supervision.alarms);

    const auto started = Clock::now();
    const Printer printer(job.format, recording);
    Each<Decision, std::size_t> counts{};
    {
        ProgressBar progress(recording.size());
        std::size_t done = 0;
        Lane lane({}, recipe, engine, supervision, [&](const Pair& pair) {
            const Result result = pair.result();
            ++counts[result.decision()];
            progress.make_way();
            printer.print(result);
            progress.show(++done);
        });
        recording.play(lane, [] { return !output_has_failed(); });
    }
    flush_output();

    using enum Decision;
    const double seconds = Seconds(Clock::now() - started).count();
    const std::string summary = fmt::format(
        "{} pairs: {} accept, {} reject, {} empty, {} fault; {:.2f} s, {:.0f} pairs a second, on {} ({})",
        recording.size(), counts[accept], counts[reject], counts[empty], counts[fault], seconds,
        static_cast<double>(recording.size()) / seconds, engine.backend_name(), engine.device_name());
    job.format == Format::table ? print_line('\n' + summary) : log::info("{}", summary);
    return counts[fault] > 0 ? Exit::some_faults : Exit::done;
}

}  // namespace oresight::tools
