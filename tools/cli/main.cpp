#include <fmt/format.h>
#include <unistd.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "service/base/log.hpp"
#include "service/base/text.hpp"
#include "service/codec/image_header.hpp"
#include "service/daemon/config.hpp"
#include "service/daemon/serve.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"

namespace oresight::tools {
namespace {

Size parse_size(std::string_view text) {
    const std::size_t cross = text.find_first_of("xX");
    const auto width = parse_number<std::int64_t>(text.substr(0, cross));
    const auto height = parse_number<std::int64_t>(text.substr(cross + 1));
    if (cross == std::string_view::npos || width < 1 || height < 1) {
        throw Error("--size: '{}' is not a size such as 1936x1456", text);
    }
    return checked_frame_size(width.value(), height.value());
}

class CommandLine {
public:
    CommandLine() {
        app_.require_subcommand(1);
        app_.set_version_flag("--version", "oresight " ORESIGHT_VERSION);
        app_.footer("Exit status: 0 done; 1 done, but some pairs were faults; 2 nothing could be done.");
        add_serve();
        add_replay();
        add_check();
        add_record();
        add_teach();
        add_explain();
        add_image();
        add_query();
        add_export();
        add_send();
        add_simulate();
        add_bench();
        app_.add_subcommand("devices", "List the back ends, and say why a device is unusable")
            ->callback([this] { exit_ = devices(); });
    }

    Exit run(int argc, char** argv) {
        try {
            app_.parse(argc, argv);
        } catch (const CLI::ParseError& error) {
            if (argc == 1) fmt::print(stderr, "{}\n", app_.help());
            return app_.exit(error) == 0 ? Exit::done : Exit::failed;
        }
        return exit_;
    }

private:
    template <typename Job>
    std::pair<CLI::App&, Job&> add(const std::string& name, const std::string& description,
                                   Exit (*command)(const Job&), CLI::App* parent = nullptr) {
        const auto job = std::make_shared<Job>();
        CLI::App* app = (parent != nullptr ? *parent : app_)
                            .add_subcommand(name, description)
                            ->callback([this, job, command] { exit_ = command(*job); });
        return {*app, *job};
    }

    template <typename Target, typename Choices>
    static CLI::Option* add_choice(CLI::App& app, const std::string& flag, Target& value,
                                   const Choices& choices, const std::string& help) {
        using Enum = typename Choices::value_type;
        std::vector<std::string> names;
        names.reserve(choices.size());
        for (const Enum choice : choices) names.emplace_back(name_of(choice));
        const auto choose = [&value](const std::string& name) { value = named<Enum>(name).value(); };
        return app.add_option_function<std::string>(flag, choose, help)->check(CLI::IsMember(names));
    }

    /// CLI11 would end a path at its first space.
    static CLI::Option* add_path(CLI::App& app, const std::string& flag, Path& path,
                                 const std::string& help) {
        return app
            .add_option_function<std::string>(
                flag, [&path](const std::string& text) { path = text; }, help)
            ->type_name("PATH");
    }
    template <typename Number>
    static CLI::Option* add_number(CLI::App& app, const std::string& flag, Number& number,
                                   const std::string& help) {
        return app.add_option(flag, number, help)
            ->check(CLI::Range(0.0, 1e18).description(""))
            ->capture_default_str();
    }

    static CLI::Option* add_size(CLI::App& app, Size& size, const std::string& help) {
        return app
            .add_option_function<std::string>(
                "--size", [&size](const std::string& text) { size = parse_size(text); }, help)
            ->type_name("WxH");
    }

    template <typename Job>
    static void add_backend_and_format(CLI::App& app, Job& job, std::initializer_list<Format> formats) {
        job.format = isatty(STDOUT_FILENO) != 0 ? Format::table : Format::jsonl;
        add_choice(app, "--backend", job.backend.kind, all<BackendKind>, "Where to work; auto by default");
        app.add_option("--device", job.backend.device, "An OpenCL device's number, or part of its name");
        add_choice(app, "--format", job.format, formats, "By default a table on a terminal, else jsonl");
    }

    static void add_recording_options(CLI::App& app, RecordingJob& job,
                                      std::initializer_list<Format> formats) {
        add_path(app, "recording", job.recording, "A folder with front/ and back/");
        add_path(app, "--recipe", job.recipe, "The recipe file")->required();
        add_backend_and_format(app, job, formats);
    }

    static void add_decoding(CLI::App& app, Decoding& decoding) {
        add_choice(app, "--single-channel", decoding.single_channel, all<SingleChannel>,
                   "What a file with one channel holds");
        app.add_option("--bit-depth", decoding.bit_depth, "How many of 16 bits the camera fills")
            ->check(CLI::Range(8, 16));
    }

    void add_serve() {
        auto [app, config] = add<Path>("serve", "Run the daemon in the foreground", [](const Path& file) {
            run_daemon(file);
            return Exit::done;
        });
        add_path(app, "--config", config, "The service configuration")->required();
    }

    void add_replay() {
        auto [app, job] = add("replay", "Inspect a recording", replay);
        add_recording_options(app, job, {Format::table, Format::jsonl, Format::csv});
        CLI::Option* accept = add_path(app, "--accept", job.accept,
                                       "In place of the recording: good pieces, for recovery and purity");
        accept->excludes("recording")
            ->needs(add_path(app, "--reject", job.reject, "And bad pieces")->needs(accept));
        add_path(app, "--against", job.against,
                 "List only the pairs that this other recipe decides otherwise");
        add_path(app, "--report", job.report, "Also write one HTML page");
        app.add_option("--shard", job.shard, "I/N: only the Ith of N parts, counted from 1");
    }

    void add_teach() {
        auto [app, job] = add("teach", "Make a recipe from recordings of good and of bad pieces", run_teach);
        add_path(app, "--accept", job.accept, "A recording of good pieces")->required();
        add_path(app, "--reject", job.reject, "A recording of bad pieces")->required();
        add_path(app, "--empty", job.empty, "A recording of the empty chute");
        add_path(app, "--out", job.out, "The folder for recipe.yaml and its files")->required();
        app.add_flag("--force", job.overwrites, "Overwrite a recipe that is there");
        add_path(app, "--painted", job.painted, "Masks that mark the telling pixels of some --accept frames");
        app.add_option("--where", job.colours_where, "COLUMN=VALUE: its telling rows")
            ->needs(add_path(app, "--colours", job.colours, "A CSV table of colours"));
        add_decoding(app, job.decoding);
        app.add_option("--prefilter-size", job.prefilter_size, "Its size")
            ->check(CLI::IsMember({3, 5}))
            ->capture_default_str()
            ->needs(add_choice(app, "--prefilter", job.prefilter,
                               std::array{FilterKind::box, FilterKind::gaussian},
                               "Teach a recipe that smooths noisy frames first"));
    }

    template <typename Settings>
    std::pair<CLI::App&, Settings&> add_stage(CLI::App& image, const std::string& name,
                                              const std::string& description) {
        auto [app, job] = add(name, description, run_image, &image);
        add_path(app, "in", job.in, "The picture to read")->required();
        add_path(app, "out", job.out, "The picture to write; its extension names the format")->required();
        add_backend_and_format(app, job, {Format::table, Format::jsonl});
        add_decoding(app, job.decoding);
        app.add_option("--runs", job.runs, "Give the median times of this many")
            ->check(CLI::Range(1, 100'000));
        return {app, job.stage.template emplace<Settings>()};
    }

    void add_image() {
        CLI::App& image =
            *app_.add_subcommand("image", "Run one image stage on one file, and print its times")
                 ->require_subcommand(1);
        auto [filter_app, filter] = add_stage<Filter>(image, "filter", "Convolve each channel");
        add_choice(filter_app, "--kind", filter.kind, all<FilterKind>, "The filter")->required();
        filter_app.add_option("--size", filter.size, "Its size")
            ->check(CLI::IsMember({3, 5}))
            ->capture_default_str();
        add_choice(filter_app, "--form", filter.form, all<Filter::Form>,
                   "The OpenCL kernel; separable by default");
        auto [resize_app, resize] = add_stage<Resize>(image, "resize", "Scale it bilinearly");
        add_size(resize_app, resize.size, "The new size")->required();
        auto [edges_app, edges] = add_stage<Edges>(image, "edges", "Mark where its grey levels are steep");
        edges_app.add_option("--above", edges.above, "The limit on abs(gx) + abs(gy)")
            ->check(CLI::Range(0, 32767).description(""))
            ->capture_default_str();
    }

    void add_explain() {
        auto [app, job] = add("explain", "Draw why one pair got its decision", explain);
        add_path(app, "recording", job.recording, "A folder with front/ and back/")->required();
        app.add_option("frame", job.frame, "The pair's name, without an extension")->required();
        add_path(app, "--recipe", job.recipe, "The recipe file")->required();
        add_path(app, "--out", job.out, "The PNG file to write")->required();
    }

    void add_record() {
        auto [app, job] = add("record", "Save what a frame socket receives as a recording", record);
        add_path(app, "folder", job.folder, "Where to save it")->required();
        app.add_option("--listen", job.address, "host:port or unix:path")->capture_default_str();
        app.add_option("--allow", job.allow, "The networks that may connect; needed beyond loopback")
            ->delimiter(',')
            ->allow_extra_args(false);
        app.add_option("--cameras", job.cameras, "1 or 2")
            ->check(CLI::Range(1, 2).description(""))
            ->capture_default_str();
        add_number(app, "--pairs", job.pairs, "Stop after this many; 0 for Ctrl-C");
    }

    void add_bench() {
        auto [app, job] = add("bench", "Time a recording through each interface", run_bench);
        add_recording_options(app, job, {Format::table, Format::jsonl});
        app.get_option("recording")->required();
        app.add_option("--case", job.cases, "Only these cases")
            ->delimiter(',')
            ->allow_extra_args(false)
            ->check(CLI::IsMember(bench_case_names()));
        add_number(app, "--seconds", job.seconds, "How long each case runs");
        app.add_flag("--no-avx512", job.avoids_avx512,
                     "Time the kernels that a processor with only AVX2 would run");
    }

    void add_check() {
        auto [app, job] =
            add("check", "Check a configuration or a recipe, and print what would be used", check);
        add_path(app, "recording", job.recording,
                 "Frames to try the recipe's cube_order and mask_rotation on");
        add_path(app, "--config", job.config, "A service configuration")
            ->excludes(add_path(app, "--recipe", job.recipe, "A recipe file"));
        app.add_flag("--no-device", job.skips_device, "Do not open the configuration's back end");
    }

    void add_query() {
        auto [app, job] = add("query", "Ask a running daemon", query);
        job.address = default_results_address;
        app.add_option("request", job.request,
                       "LATEST [lane], GET lane frame, SINCE seq [limit], SUBSCRIBE [seq] or STATUS")
            ->required();
        app.add_option("--connect", job.address, "The results port")->capture_default_str();
        add_number(app, "--count", job.count, "Stop after this many lines; 0 for no limit");
    }

    void add_export() {
        auto [app, job] = add("export", "Write the journal's results for a range of time", export_results);
        add_path(app, "--config", job.config, "The service configuration")
            ->excludes(add_path(app, "--state", job.state, "Or its state folder"));
        app.add_option("--from", job.from, "The start, as in 2027-01-02T06:00; UTC unless it has an offset");
        app.add_option("--to", job.to, "The end, which is left out");
        app.add_option("--lane", job.lane, "Only this lane");
        add_choice(app, "--format", job.format, std::array{Format::csv, Format::jsonl}, "csv by default");
    }

    void add_send() {
        auto [app, job] = add("send", "Stream a recording to a frame socket, and print the results", send);
        add_path(app, "recording", job.recording, "A folder with front/ and back/")->required();
        app.add_option("--connect", job.address, "The frame socket, as host:port or unix:path")->required();
        add_number(app, "--rate", job.rate, "Pairs a second; 0 for as fast as they are taken");
    }

    void add_simulate() {
        auto [app, job] =
            add("simulate", "Write or stream synthetic pairs that suit the demo model", simulate);
        add_path(app, "folder", job.folder, "Write BMP files here")
            ->excludes(app.add_option("--connect", job.address,
                                      "Or stream to this frame socket, and print the results"));
        add_number(app, "--pairs", job.pairs, "How many; 0 for no end");
        add_number(app, "--rate", job.rate, "Pairs a second; 0 for as fast as possible");
        add_size(app, job.size, "Of each frame")->default_str(to_string(job.size));
        app.add_option("--cameras", job.cameras, "1 or 2")
            ->check(CLI::Range(1, 2).description(""))
            ->capture_default_str();
        add_choice(app, "--only", job.only, std::array{Decision::accept, Decision::reject, Decision::empty},
                   "A bucket of one kind");
        add_number(app, "--first-id", job.first_id, "The first trigger's id");
        add_number(app, "--seed", job.seed, "Other seeds give other stones");
        add_number(app, "--drop-every", job.drop_every,
                   "Lose one camera's frame at every Nth trigger; 0 for never");
        CLI::Option* inject = add_choice(app, "--inject", job.mishap, all<Mishap>, "A fault of one camera");
        add_choice(app, "--camera", job.mishap_side, both_sides, "Which one; front by default")
            ->needs(inject);
        add_number(app, "--after", job.mishap_after, "The healthy pairs before it")->needs(inject);
    }

    CLI::App app_{"Inspects frame pairs from an optical ore sorter.", "oresight"};
    Exit exit_ = Exit::done;
};

Exit run(int argc, char** argv) {
    try {
        log::start_command_log();
        const Exit exit = CommandLine().run(argc, argv);
        flush_output();
        return exit;
    } catch (const std::filesystem::filesystem_error& error) {
        log::error("{}: {}", error.path1().string(), error.code().message());
    } catch (const std::exception& error) {
        log::error("{}", error.what());
    }
    return Exit::failed;
}

}  // namespace
}  // namespace oresight::tools

int main(int argc, char** argv) {
    const auto exit = oresight::tools::run(argc, argv);
    oresight::log::finish();
    std::fflush(nullptr);
    // A driver that hung would hang its exit handlers too.
    std::quick_exit(static_cast<int>(exit));
}
