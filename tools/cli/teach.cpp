#include <mutex>

#include "service/base/log.hpp"
#include "service/base/text.hpp"
#include "service/recipe/recipe_writer.hpp"
#include "service/teach/label_page.hpp"
#include "service/teach/teacher.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/recipe_text.hpp"
#include "tools/cli/shared_options.hpp"
#include "tools/cli/teach_report.hpp"

namespace oresight::tools {
namespace {

struct TeachJob {
    teach::Lesson lesson;
    Path out;
    std::string colours_where;
    std::optional<FilterKind> prefilter;
    int prefilter_size = 3;
    bool overwrites = false;
};

teach::Lesson lesson_of(const TeachJob& job) {
    teach::Lesson lesson = job.lesson;
    if (lesson.accept.empty() && lesson.labelled.empty() && lesson.unlabelled.empty()) {
        throw Error("give --accept and --reject, or --labelled and --accept-class, or --unlabelled");
    }
    lesson.files.require_fit(lesson.files.cameras[Side::back] ? 2 : 1);
    if (job.prefilter) lesson.prefilter = {*job.prefilter, job.prefilter_size};
    if (const std::size_t equals = job.colours_where.find('='); equals != std::string::npos) {
        lesson.colours_where.where[job.colours_where.substr(0, equals)] =
            job.colours_where.substr(equals + 1);
    } else if (!job.colours_where.empty()) {
        throw Error("--where: '{}' is not of the form COLUMN=VALUE", job.colours_where);
    }
    return lesson;
}

template <typename Work>
auto showing_progress(Work work, const teach::Lesson& lesson) {
    std::mutex mutex;
    std::optional<ProgressBar> bar;
    std::size_t done = 0;
    std::size_t total = 0;
    return work(lesson, {.begin =
                             [&](std::string_view stage, std::size_t pairs) {
                                 bar.emplace(total = pairs);
                                 done = 0;
                                 log::info("{}", stage);
                             },
                         .note_pair_read =
                             [&] {
                                 const std::scoped_lock lock(mutex);
                                 if (done < total) bar->show(++done);
                             }});
}

bool misses_most(const teach::Figures& figures) {
    return figures.missed_share() > 0.6;
}

Exit refuse_recipe(const teach::Taught& taught, const teach::Lesson& lesson, const Path& out) {
    const teach::Figures figures(taught.trials);
    print_findings(taught, lesson);
    print_trials(taught, {.labelled = lesson.labelled}, 0);
    print_line("");
    print_line(printable(fmt::format(
        "{} Nothing was written{}.",
        misses_most(figures) ? "Too many pieces were not found at all. They need more light, or a "
                               "background that is less like them."
        : lesson.gives_colours()
            ? "These colours cannot separate the classes. Try without --painted and --colours."
            : "Colour, texture, size and shape cannot separate these classes, or there are too "
              "few pieces to tell. Check the labels, record more, or try another light.",
        exists(out / "recipe.yaml") ? ", and the recipe that is there stays" : "")));
    return Exit::some_faults;
}

void require_free(const TeachJob& job, std::initializer_list<const char*> names) {
    for (const char* name : names) {
        if (!job.overwrites && exists(job.out / name)) {
            throw Error("{} already exists; choose another --out, or add --force", (job.out / name).string());
        }
    }
}

Exit write_label_page(const TeachJob& job) {
    constexpr const char* name = "label.html";
    require_free(job, {name});
    const teach::LabelPage page = showing_progress(teach::make_label_page, lesson_of(job));
    for (const std::string& fault : page.faults) log::warning("left out {}", fault);
    create_directories(job.out);
    write_file(job.out / name, page.html);
    print_line(printable(
        fmt::format("Wrote {}, with {} pieces in {} groups. Open it in a browser, and mark their classes.",
                    (job.out / name).string(), page.pieces, page.groups)));
    return page.faults.empty() ? Exit::done : Exit::some_faults;
}

Exit run_teach(const TeachJob& job) {
    if (!job.lesson.unlabelled.empty()) return write_label_page(job);
    require_free(job, {"recipe.yaml", "cube.csv", "mask.png", "back_mask.png", "baseline.yaml", "model.json",
                       "background.png", "back_background.png"});
    const teach::Lesson lesson = lesson_of(job);
    teach::Taught taught = showing_progress(teach::teach, lesson);
    for (const std::string& fault : taught.faults) log::warning("left out {}", fault);
    if (const teach::Figures figures(taught.trials); !figures.shows_separation() || misses_most(figures)) {
        return refuse_recipe(taught, lesson, job.out);
    }
    const double shift = shift_for(lesson.aim, taught.trials);

    Recipe& recipe = taught.recipe;
    taught.move_limit(recipe, shift);
    create_directories(job.out);
    recipe.name = canonical(job.out).filename();
    recipe.hash = hash_of(recipe);
    save_recipe(recipe, job.out, lesson.files);
    print_line(
        printable(fmt::format("Wrote {}, which {}", (job.out / "recipe.yaml").string(),
                              recipe.has_classifier()            ? "judges by colour, texture, size and shape"
                              : recipe.accept.all().back().least ? "lists colours of the good pieces"
                                                                 : "lists colours of the bad pieces")));
    print_recipe(recipe);
    const bool has_warnings = print_findings(taught, lesson);
    print_trials(taught, lesson, shift);
    return has_warnings ? Exit::some_faults : Exit::done;
}

Option add_aim_option(Command command, const std::string& name, std::optional<double>& share,
                      const std::string& help) {
    const auto parse = [&share, name](std::string_view text) {
        if (text.ends_with('%')) text.remove_suffix(1);
        const auto percent = parse_number<double>(text);
        if (!(percent > 1 && percent <= 100)) {
            throw Error("{}: give a percentage above 1, as in 95 or 99.5", name);
        }
        share = *percent / 100;
    };
    return command.parsed(name, parse, help).value_name("PERCENT");
}

}  // namespace

void add_teach_command(Command program) {
    Command command = program.subcommand(
        "teach", "Make a recipe from buckets of good and of bad pieces, or from labelled feed");
    TeachJob& job = command.runs(run_teach);
    teach::Lesson& lesson = job.lesson;
    Option accept = command.path("--accept", lesson.accept, "A recording of good pieces");
    accept.needs(command.path("--reject", lesson.reject, "A recording of bad pieces").needs(accept));
    Option labelled =
        command.path("--labelled", lesson.labelled,
                     "In their place: mixed feed, with labels.json or LabelMe files in labels/");
    labelled.excludes(accept).needs(
        command.list("--accept-class", lesson.accepted_classes, "Its good classes")
            .comma_separated()
            .needs(labelled));
    command.path("--unlabelled", lesson.unlabelled, "Or mixed feed, for which to write a page that labels it")
        .excludes(accept)
        .excludes(labelled);
    command.path("--empty", lesson.empty, "A recording of the empty chute or belt");
    command.path("--out", job.out, "The folder for recipe.yaml and its files").required();
    command.flag("--force", job.overwrites, "Overwrite a recipe that is there");
    const Option stream =
        command.flag("--stream", lesson.is_stream, "The frames are strips from a line-scan camera");
    add_aim_option(command, "--purity", lesson.aim.purity,
                   "Set the limit so that this much of what is accepted is good")
        .excludes(add_aim_option(command, "--recovery", lesson.aim.recovery,
                                 "Or so that this much of what is good is accepted"));
    const Option classifier =
        command.flag("--classifier", lesson.wants_classifier, "Even where a colour rule sorts as well");
    command.path("--painted", lesson.painted, "Masks that mark the telling pixels of some --accept frames")
        .excludes(classifier)
        .excludes(labelled)
        .excludes(stream);
    Option where = command.text("--where", job.colours_where, "COLUMN=VALUE: its telling rows");
    where.needs(command.path("--colours", lesson.colours, "A CSV table of colours")
                    .excludes(classifier)
                    .excludes(labelled)
                    .excludes(stream));
    for (const Side side : both_sides) {
        const auto parse = [&lesson, side](const std::string& text) {
            lesson.files.cameras[side].emplace(text);
        };
        command
            .parsed(fmt::format("--{}-files", name_of(side)), parse,
                    fmt::format("The {} camera's files, as in 'cam{}_{{id}}.bmp'", name_of(side),
                                static_cast<int>(side) + 1))
            .value_name("PATTERN");
    }
    add_decoding_options(command, lesson.decoding);
    command.choice("--back-single-channel", lesson.decoding.back_single_channel, all<SingleChannel>,
                   "The back camera's, which is otherwise found");
    Option size =
        command.integer("--prefilter-size", job.prefilter_size, "Its size").one_of({3, 5}).shows_default();
    size.needs(command.choice("--prefilter", job.prefilter, std::array{FilterKind::box, FilterKind::gaussian},
                              "Teach a recipe that smooths noisy frames first"));
}

}  // namespace oresight::tools
