#include <algorithm>

#include "service/base/log.hpp"
#include "service/base/text.hpp"
#include "service/daemon/recipe_menu.hpp"
#include "service/report/html_report.hpp"
#include "service/report/piece_changes.hpp"
#include "service/teach/depth_fit.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/replay_recording.hpp"
#include "tools/cli/replay_shots.hpp"
#include "tools/cli/result_printer.hpp"
#include "tools/cli/shared_options.hpp"

namespace oresight::tools {
namespace {

struct ReplayJob {
    Path recording;
    Path recipe;
    BackendSettings backend;
    Format format = Format::jsonl;
    Path accept;
    Path reject;
    Path against;
    Path report;
    std::string shard;
    Path config;
    std::string lane;
    double rate = 0;
    Path pulses;
};

using report::as_percent;
using report::MainLimit;
using report::Replayed;
using report::Yield;

struct Input {
    Recording recording;
    std::optional<bool> is_good;
    PairRange pairs{0, recording.size()};

    /// Two labelled recordings may use the same names.
    [[nodiscard]] std::string prefix() const { return !is_good ? "" : *is_good ? "accept/" : "reject/"; }
};

std::vector<Input> inputs_of(const ReplayJob& job, const Recipe& recipe) {
    if (job.recording.empty() && job.accept.empty()) {
        throw Error("give a recording, or --accept and --reject");
    }
    const auto open = [&](const Path& folder) { return open_recording(folder, recipe); };
    std::vector<Input> inputs;
    if (!job.recording.empty()) inputs.push_back({open(job.recording)});
    if (!job.accept.empty()) inputs = {{open(job.accept), true}, {open(job.reject), false}};
    if (job.shard.empty()) return inputs;

    const std::size_t slash = job.shard.find('/');
    const auto part = parse_number<std::uint32_t>(job.shard.substr(0, slash));
    const auto parts = parse_number<std::uint32_t>(job.shard.substr(slash + 1));
    if (slash == std::string::npos || part < 1U || part > parts) {
        throw Error("--shard: '{}' is not I/N with I from 1 to N", job.shard);
    }
    for (Input& input : inputs) {
        const std::size_t all = input.recording.size();
        input.pairs = {(part.value() - 1) * all / parts.value(), part.value() * all / parts.value()};
    }
    return inputs;
}

void count_pieces(const Result& result, Each<Decision, std::size_t>& counts) {
    if (result.verdict() == nullptr) return;
    for (const Piece& piece : result.verdict()->listed_pieces()) {
        counts[piece.decision] += piece.is_repeat ? 0 : 1;
    }
}

class Replay {
public:
    Replay(const ReplayJob& job, const Recipe& recipe)
        : job_(job), inputs_(inputs_of(job, recipe)), engine_(job.backend, alarms_) {
        for (const Input& input : inputs_) {
            pairs_ += input.pairs.end - input.pairs.first;
            for (std::size_t pair = 0; pair < input.recording.size(); ++pair) {
                longest_name_ =
                    std::max(longest_name_, input.prefix().size() + input.recording.id(pair).size());
            }
        }
    }

    [[nodiscard]] ResultPrinter printer(const ResultShape& shape) const {
        return {job_.format,
                longest_name_ + (shape.has_pieces && !job_.against.empty() ? std::size(" before") : 0),
                shape};
    }

    /// Returns the summary. `take` gets the pairs in order, and may print. `shots` may be null.
    std::string run(const SharedRecipe& recipe, ReplayShots* shots,
                    const std::function<void(Replayed)>& take) {
        const auto started = Clock::now();
        Each<Decision, std::size_t> counts{};
        Each<Decision, std::size_t> pieces{};
        ProgressBar progress(pairs_);
        std::size_t done = 0;
        for (const Input& input : inputs_) {
            const auto advice =
                teach::advice_on_black_frames(input.recording, recipe->decoding, "bit_depth: ");
            std::size_t next_pair = input.pairs.first;
            replay_recording(
                input.recording, input.pairs, recipe, engine_, alarms_,
                [&](Result result, const eject::Exposure& exposure) {
                    if (!advice.empty() && result.verdict() != nullptr) {
                        result.outcome = Fault{FaultCode::unsupported, advice};
                    }
                    if (shots != nullptr) shots->plan(result, exposure);
                    Replayed replayed{std::move(result), input.is_good, &input.recording, next_pair++};
                    replayed.result.frame.insert(0, input.prefix());
                    ++counts[replayed.result.decision()];
                    count_pieces(replayed.result, pieces);
                    progress.make_way();
                    take(std::move(replayed));
                    progress.show(++done);
                    return !output_has_failed();
                });
        }
        flush_output();

        using enum Decision;
        has_faults_ = has_faults_ || counts[fault] > 0;
        const double seconds = Seconds(Clock::now() - started).count();
        const std::string of_pieces =
            !recipe->pieces ? ""
                            : fmt::format(", {} mixed; {} pieces: {} accept, {} reject", counts[mixed],
                                          pieces[accept] + pieces[reject], pieces[accept], pieces[reject]);
        return fmt::format(
            "{} pairs: {} accept, {} reject, {} empty, {} fault{}; {:.2f} s, {:.0f} pairs a second, on {} "
            "({})",
            pairs_, counts[accept], counts[reject], counts[empty], counts[fault], of_pieces, seconds,
            static_cast<double>(pairs_) / seconds, engine_.backend_name(), engine_.device_name());
    }

    [[nodiscard]] bool has_faults() const { return has_faults_; }

private:
    const ReplayJob& job_;
    const std::vector<Input> inputs_;
    Alarms alarms_;
    Engine engine_;
    std::size_t pairs_ = 0;
    std::size_t longest_name_ = 0;
    bool has_faults_ = false;
};

void add_yield(std::vector<std::string>& summary, std::span<const Replayed> pairs, const Recipe& recipe) {
    const Yield now = yield_of(pairs, recipe);
    summary.push_back(
        fmt::format("recovery {}, purity {}", as_percent(now.recovery), as_percent(now.purity)));
    const auto missed = std::ranges::count_if(
        pairs, [&](const Replayed& pair) { return pair.is_good == true && is_missed(pair, recipe); });
    if (missed > 0) {
        summary.back() += fmt::format("; {} good pairs were empty or faults, and count as lost", missed);
    }
    summary.push_back(fmt::format("{:>12}{:>10}{:>10}", MainLimit(recipe).key(), "recovery", "purity"));
    for (const Yield& point : report::YieldCurve(pairs, recipe).spread(11)) {
        summary.push_back(fmt::format("{:>12.7g}{:>10}{:>10}{}", point.limit, as_percent(point.recovery),
                                      as_percent(point.purity),
                                      point.limit == now.limit ? "  the recipe's" : ""));
    }
}

/// The recipe, and the nozzles where it is that of a lane with any.
std::pair<SharedRecipe, std::unique_ptr<ReplayShots>> set_up(const ReplayJob& job) {
    if (job.config.empty() && job.recipe.empty()) throw Error("give --recipe FILE or --config FILE");
    if (job.config.empty()) return {std::make_shared<Recipe>(read_recipe(job.recipe).recipe), nullptr};
    const LaneConfig lane = read_config(job.config).lane_named(job.lane);
    if (!lane.nozzles && (job.rate > 0 || !job.pulses.empty())) {
        throw Error("lane {} has no nozzles", lane.name);
    }
    RecipeShelf shelf;
    return {RecipeMenu(lane, shelf)[0],
            lane.nozzles ? std::make_unique<ReplayShots>(lane, job.rate) : nullptr};
}

std::string recordings_of(const ReplayJob& job) {
    if (job.accept.empty()) return job.recording;
    return fmt::format("{} (good) and {} (bad)", job.accept.string(), job.reject.string());
}

Exit replay(const ReplayJob& job) {
    const auto [recipe, shots] = set_up(job);
    const SharedRecipe other =
        job.against.empty() ? nullptr : std::make_shared<Recipe>(read_recipe(job.against).recipe);
    if (other && other->cameras != recipe->cameras) throw Error("the two recipes differ in 'cameras'");
    Replay replay(job, *recipe);
    ResultShape shape{.has_shots = shots != nullptr};
    for (const SharedRecipe& one : {recipe, other}) {
        if (one) shape.add(one->pieces.has_value(), one->class_names);
    }
    const ResultPrinter printer = replay.printer(shape);

    const bool is_labelled = !job.accept.empty();
    std::vector<Replayed> kept;
    std::vector<std::string> summary{replay.run(recipe, shots.get(), [&](Replayed pair) {
        if (!other) printer.print(pair.result);
        if (other || is_labelled || !job.report.empty()) kept.push_back(std::move(pair));
    })};
    if (shots) summary.push_back(shots->finish(job.pulses));
    if (is_labelled) add_yield(summary, kept, *recipe);

    if (other) {
        std::vector<Replayed> after;
        std::size_t changes = 0;
        summary.push_back(
            fmt::format("with {}: {}", job.against.string(), replay.run(other, nullptr, [&](Replayed pair) {
                Result before = kept[after.size()].result;
                Result now = after.emplace_back(std::move(pair)).result;
                const std::size_t changed = report::keep_changes(before, now);
                changes += changed;
                if (changed == 0) return;
                if (job.format == Format::table && shape.has_pieces) {
                    before.frame += " before";
                    now.frame += " after";
                }
                printer.print(before);
                printer.print(now);
            })));
        if (is_labelled) add_yield(summary, after, *other);
        summary.push_back(fmt::format("{} decisions change; each is listed before, then after", changes));
    }
    if (!job.report.empty()) {
        write_file(job.report, report::html_report(kept, *recipe, recordings_of(job)) + '\n');
    }

    if (job.format == Format::table) print_line("");
    for (const std::string& line : summary) {
        if (job.format == Format::table) {
            print_line(printable(line));
        } else {
            log::info("{}", line);
        }
    }
    return replay.has_faults() ? Exit::some_faults : Exit::done;
}

}  // namespace

void add_replay_command(Command program) {
    Command command = program.subcommand("replay", "Inspect a recording");
    ReplayJob& job = command.runs(replay);
    const Option recording = add_recording_argument(command, job.recording);
    const Option recipe = command.path("--recipe", job.recipe, "The recipe file");
    Option config =
        command.path("--config", job.config, "Or a service configuration: its lane's recipe and shots");
    add_lane_option(command, job.lane).needs(config);
    command.amount("--rate", job.rate, "An area camera's frames a second, where they share pieces")
        .needs(config);
    command.path("--pulses", job.pulses, "Also write each opening of a valve, as CSV").needs(config);
    add_backend_options(command, job.backend);
    add_format_option(command, job.format, {Format::table, Format::jsonl, Format::csv});
    Option accept = command.path("--accept", job.accept,
                                 "In place of the recording: good pieces, for recovery and purity");
    const Option reject = command.path("--reject", job.reject, "And bad pieces").needs(accept);
    accept.excludes(recording).needs(reject);
    const Option against = command.path(
        "--against", job.against, "List only the pairs or pieces that this other recipe decides otherwise");
    command.path("--report", job.report, "Also write one HTML page");
    const Option shard = command.text("--shard", job.shard, "I/N: only the Ith of N parts, counted from 1");
    config.excludes(recipe).excludes(accept).excludes(against).excludes(shard);
}

}  // namespace oresight::tools
