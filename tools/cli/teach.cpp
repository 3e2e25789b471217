#include <algorithm>
#include <cmath>

#include "service/base/log.hpp"
#include "service/base/text.hpp"
#include "service/recipe/recipe_writer.hpp"
#include "service/teach/back_view.hpp"
#include "service/teach/teacher.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/recipe_text.hpp"
#include "tools/cli/shared_options.hpp"

namespace oresight::tools {
namespace {

struct TeachJob {
    Path accept;
    Path reject;
    Path empty;
    Path out;
    Path painted;
    Path colours;
    std::string colours_where;
    Decoding decoding;
    FileNames files;
    std::optional<FilterKind> prefilter;
    int prefilter_size = 3;
    bool overwrites = false;
};

using teach::Trial;

/// Prints how the pieces fared, and returns whether that is clearly better than guessing.
bool print_trials(std::vector<Trial> trials) {
    const auto count = [&](bool is_good, bool was_right) {
        return static_cast<double>(std::ranges::count_if(
            trials, [&](const Trial& t) { return t.is_good == is_good && t.was_right() == was_right; }));
    };
    const double good = count(true, true) + count(true, false);
    const double bad = count(false, true) + count(false, false);
    const double accuracy = (count(true, true) / good + count(false, true) / bad) / 2;
    print_line(
        fmt::format("\nCross-validated balanced accuracy: {:.1f}%, with each piece judged by a recipe taught "
                    "without it\n",
                    100 * accuracy));
    print_line(fmt::format("{:<14}{:>10}{:>10}", "", "accepted", "rejected"));
    print_line(fmt::format("{:<14}{:>10}{:>10}", "  good pieces", count(true, true), count(true, false)));
    print_line(fmt::format("{:<14}{:>10}{:>10}", "  bad pieces", count(false, false), count(false, true)));

    print_line("\nThe most doubtful pieces, whose labels are worth a second look:");
    std::ranges::stable_sort(trials, {},
                             [](const Trial& trial) { return trial.is_good ? trial.margin : -trial.margin; });
    for (const Trial& trial : std::span(trials).first(std::min<std::size_t>(trials.size(), 8))) {
        print_line(printable(fmt::format("  {}, {}", trial.name,
                                         trial.was_right() ? "judged as labelled"
                                         : trial.is_good   ? "rejected"
                                                           : "accepted")));
    }
    const double error_of_guessing = std::sqrt(1 / good + 1 / bad) / 4;
    return accuracy > std::max(0.7, 0.5 + 2.5 * error_of_guessing);
}

Exit run_teach(const TeachJob& job) {
    for (const char* name : {"recipe.yaml", "cube.csv", "mask.png", "back_mask.png", "baseline.yaml"}) {
        if (!job.overwrites && exists(job.out / name)) {
            throw Error("{} already exists; choose another --out, or add --force", (job.out / name).string());
        }
    }
    teach::Lesson lesson{job.accept, job.reject, job.empty, job.decoding, job.painted, job.colours};
    lesson.files = job.files;
    job.files.require_fit(job.files.cameras[Side::back] ? 2 : 1);
    if (job.prefilter) lesson.prefilter = {*job.prefilter, job.prefilter_size};
    if (const std::size_t equals = job.colours_where.find('='); equals != std::string::npos) {
        lesson.colours_where.where[job.colours_where.substr(0, equals)] =
            job.colours_where.substr(equals + 1);
    } else if (!job.colours_where.empty()) {
        throw Error("--where: '{}' is not of the form COLUMN=VALUE", job.colours_where);
    }

    std::optional<ProgressBar> bar;
    teach::Taught taught = teach::teach(
        lesson, [&](std::size_t done, std::size_t total) { (bar ? *bar : bar.emplace(total)).show(done); });
    bar.reset();
    for (const std::string& fault : taught.faults) log::warning("left out {}", fault);

    create_directories(job.out);
    taught.recipe.name = canonical(job.out).filename();
    taught.recipe.hash = hash_of(taught.recipe);
    save_recipe(taught.recipe, job.out, job.files);
    print_line(printable(fmt::format("Wrote {}, which lists colours of the {} pieces",
                                     (job.out / "recipe.yaml").string(),
                                     taught.lists_good_colours ? "good" : "bad")));
    print_recipe(taught.recipe);
    for (const std::string& note : taught.notes) print_item("  note", "{}", note);
    if (taught.recipe.cameras > 1) {
        if (const auto view = teach::BackViewSurvey(taught.recipe, {job.accept, 2, job.files}).best()) {
            print_item("  note", "to judge each piece of a frame, add 'pieces: {{{}}}'", view->as_yaml());
        }
    }
    if (taught.without_piece > 0) {
        print_item(10 * taught.without_piece > taught.trials.size() ? "  WARNING" : "  note",
                   "left out {} pairs that show no piece", taught.without_piece);
    }
    if (taught.false_pieces > 0) {
        print_item("  WARNING", "{} pairs of the empty chute show a piece", taught.false_pieces);
    }
    if (job.empty.empty()) print_item("  note", "without --empty, glowing dirt is not masked");
    const bool separates = print_trials(taught.trials);
    if (!separates) {
        print_line(
            "\nColour cannot separate these classes, or there are too few pieces to tell. Do not sort with "
            "this recipe.");
    }
    const bool sees_empty_chute = 4 * taught.false_pieces <= taught.empty_pairs;
    return separates && sees_empty_chute && taught.faults.empty() ? Exit::done : Exit::some_faults;
}

}  // namespace

void add_teach_command(Command program) {
    Command command = program.subcommand("teach", "Make a recipe from recordings of good and of bad pieces");
    TeachJob& job = command.runs(run_teach);
    command.path("--accept", job.accept, "A recording of good pieces").required();
    command.path("--reject", job.reject, "A recording of bad pieces").required();
    command.path("--empty", job.empty, "A recording of the empty chute");
    command.path("--out", job.out, "The folder for recipe.yaml and its files").required();
    command.flag("--force", job.overwrites, "Overwrite a recipe that is there");
    command.path("--painted", job.painted, "Masks that mark the telling pixels of some --accept frames");
    Option where = command.text("--where", job.colours_where, "COLUMN=VALUE: its telling rows");
    where.needs(command.path("--colours", job.colours, "A CSV table of colours"));
    for (const Side side : both_sides) {
        const auto parse = [&job, side](const std::string& text) { job.files.cameras[side].emplace(text); };
        command
            .parsed(fmt::format("--{}-files", name_of(side)), parse,
                    fmt::format("The {} camera's files, as in 'cam{}_{{id}}.bmp'", name_of(side),
                                static_cast<int>(side) + 1))
            .value_name("PATTERN");
    }
    add_decoding_options(command, job.decoding);
    command.choice("--back-single-channel", job.decoding.back_single_channel, all<SingleChannel>,
                   "The back camera's, which is otherwise found");
    Option size =
        command.integer("--prefilter-size", job.prefilter_size, "Its size").one_of({3, 5}).shows_default();
    size.needs(command.choice("--prefilter", job.prefilter, std::array{FilterKind::box, FilterKind::gaussian},
                              "Teach a recipe that smooths noisy frames first"));
}

}  // namespace oresight::tools
