#include "service/teach/teacher.hpp"

#include "service/taught/model_file.hpp"
#include "service/teach/baseline_survey.hpp"
#include "service/teach/classifier_teacher.hpp"
#include "service/teach/colour_teacher.hpp"

namespace oresight::teach {
namespace {

/// A colour rule is quicker and easier to read. But a few dozen pieces cannot show that it does as well
/// unless it is all but flawless.
bool does_as_well(const Taught& colours, const Taught& classifier) {
    constexpr double flawless = 0.97;
    const Figures own(colours.trials);
    const Figures other(classifier.trials);
    const int wrong = own.good.rejected + own.bad.accepted;
    const bool is_sure = wrong <= (1 - flawless) * (own.good.found() + own.bad.found());
    return own.balanced_accuracy() >= other.balanced_accuracy() + (is_sure ? 0 : 0.05) &&
           colours.extra_pieces <= classifier.extra_pieces + colours.trials.size() / 50 &&
           colours.false_pieces <= classifier.false_pieces;
}

Taught best_rule(const Lesson& lesson, const Feed& feed, const Finder& finder, const Listener& listener) {
    if (lesson.gives_colours()) return teach_colours(lesson, feed, finder, listener);
    Taught classifier = teach_classifier(feed, finder, listener);
    if (finder.saw_stray_shadows) {
        classifier.notes.emplace_back(
            "some shadows or stains lie apart from any piece, so among other pieces a grey stone will be "
            "taken for one; clean the belt, or teach with such stones");
    }
    if (lesson.wants_classifier || !finder.sizes.is_one_a_frame) return classifier;
    try {
        Taught colours = teach_colours(lesson, feed, finder, listener);
        colours.notes.emplace_back(
            "a colour rule sorts these as well as a classifier, and faster. It accepts anything of the good "
            "pieces' size and colours, and parts pieces only at a neck; --classifier does more");
        if (does_as_well(colours, classifier)) return colours;
        classifier.notes.push_back(fmt::format(
            "a colour rule was tried too: it was {:.1f}% right, and found {} things that are no piece",
            100 * Figures(colours.trials).balanced_accuracy(), colours.extra_pieces + colours.false_pieces));
    } catch (const Error&) {
        classifier.notes.emplace_back(
            "a colour rule was tried too, but no one threshold and set of colours serves");
    }
    return classifier;
}

}  // namespace

Taught teach(const Lesson& lesson, const Listener& listener) {
    const Feed feed(lesson, listener);
    const Finder finder = teach_finder(feed, listener);
    Taught taught = best_rule(lesson, feed, finder, listener);
    taught.notes.insert(taught.notes.begin(), feed.notes().begin(), feed.notes().end());

    Recipe& recipe = taught.recipe;
    listener.begin("noting what healthy cameras see", pairs_in_a_baseline * feed.buckets().size());
    recipe.baseline = survey_baseline(feed.buckets(), *recipe.model);
    if (recipe.taught) {
        auto model = std::make_shared<TaughtModel>(*recipe.taught);
        model->digest = digest_of(*model, recipe.cameras);
        recipe.taught = model;
    }
    return taught;
}

}  // namespace oresight::teach
