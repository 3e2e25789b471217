#include "tools/cli/teach_report.hpp"

#include <fmt/ranges.h>

#include "service/report/tradeoff.hpp"
#include "tools/cli/recipe_text.hpp"

namespace oresight::tools {
namespace {

using report::as_percent;
using teach::Trial;

constexpr std::size_t most_named = 8;

void print_doubtful(std::vector<Trial> trials, double shift) {
    std::erase_if(trials, [](const Trial& trial) { return !trial.was_found; });
    for (Trial& trial : trials) trial.margin -= shift;
    print_line("\nThe most doubtful pieces, whose labels are worth a second look:");
    std::ranges::stable_sort(trials, {},
                             [](const Trial& trial) { return trial.is_good ? trial.margin : -trial.margin; });
    for (const Trial& trial : std::span(trials).first(std::min(trials.size(), most_named))) {
        const char* fate = trial.was_right()                 ? "judged as labelled"
                           : trial.margin == Trial::hopeless ? "like no other, and so rejected"
                           : trial.is_good                   ? "labelled good, and rejected"
                                                             : "labelled bad, and accepted";
        print_line(printable(fmt::format("  {}, {}", trial.name, fate)));
    }
}

}  // namespace

void print_trials(const teach::Taught& taught, const teach::Lesson& lesson, double shift) {
    const teach::Figures figures(taught.trials, shift);
    print_line(
        fmt::format("\nCross-validated balanced accuracy: {}, with each piece judged by a recipe taught "
                    "without it and its neighbours\n",
                    as_percent(figures.balanced_accuracy())));
    print_line(fmt::format("{:<14}{:>10}{:>10}{:>10}", "", "accepted", "rejected", "missed"));
    for (const auto& [kind, fates] : {std::pair("good", figures.good), {"bad", figures.bad}}) {
        print_line(fmt::format("  {:<12}{:>10}{:>10}{:>10}", fmt::format("{} pieces", kind), fates.accepted,
                               fates.rejected, fates.missed));
    }
    print_line(fmt::format("\nRecovery {} and purity {}, on feed that is mixed as these pieces are",
                           as_percent(figures.recovery()), as_percent(figures.purity())));
    if (lesson.aim.purity || lesson.aim.recovery) {
        const teach::Figures usual(taught.trials);
        print_line(fmt::format("Without --{}, they would be {} and {}",
                               lesson.aim.purity ? "purity" : "recovery", as_percent(usual.recovery()),
                               as_percent(usual.purity())));
        if (usual.recovery() - figures.recovery() > 0.2) {
            print_line(
                "That is costly. A few wrong labels can set such a limit, so look at the accepted bad pieces "
                "below");
        }
    }
    if (!lesson.labelled.empty()) {
        print_line(
            fmt::format("Of {} labelled pieces, {} were found with their own class; {} more were found that "
                        "no label fits",
                        taught.trials.size(), std::ranges::count(taught.trials, true, &Trial::had_its_class),
                        taught.extra_pieces));
    }
    print_doubtful(taught.trials, shift);
}

bool print_findings(const teach::Taught& taught, const teach::Lesson& lesson) {
    for (const std::string& note : taught.notes) print_item("  note", "{}", note);
    std::vector<std::string> missed;
    for (const Trial& trial : taught.trials) {
        if (!trial.was_found) missed.push_back(trial.name);
    }
    if (!missed.empty()) {
        print_item(10 * missed.size() > taught.trials.size() ? "  WARNING" : "  note",
                   "{} pieces were missed, and count as lost: {}{}. {}", missed.size(),
                   fmt::join(std::span(missed).first(std::min(missed.size(), most_named)), "; "),
                   missed.size() > most_named ? "; ..." : "",
                   lesson.labelled.empty()
                       ? "Move pairs that show none to --empty; if they show one, it needs more light or "
                         "another background"
                       : "A recipe that had not seen them found no piece with much the same box; more "
                         "labelled frames help");
    }
    if (taught.false_pieces > 0) {
        print_item("  WARNING", "{} of the {} pairs of {} show a piece; clean the chute, and record it again",
                   taught.false_pieces, taught.empty_pairs, lesson.empty.string());
    }
    const Recipe& recipe = taught.recipe;
    if (lesson.empty.empty() && !recipe.has_classifier()) {
        print_item("  note", "without --empty, glowing dirt is not masked");
    }
    // Labels also outline what is buried in a heap, so with those some are always missed.
    const bool misses_many = lesson.labelled.empty() && teach::Figures(taught.trials).missed_share() > 0.3;
    return misses_many || 4 * taught.false_pieces > taught.empty_pairs || !taught.faults.empty();
}

}  // namespace oresight::tools
