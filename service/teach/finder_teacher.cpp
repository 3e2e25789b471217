#include "service/teach/finder_teacher.hpp"

#include <numeric>

#include "service/base/parallel.hpp"
#include "service/base/text.hpp"
#include "service/explain/cell_pictures.hpp"
#include "service/teach/back_view.hpp"
#include "service/teach/background_survey.hpp"

namespace oresight::teach {
namespace {

/// Of each camera, in all the sheets that the background is learnt from.
constexpr std::size_t most_cells = 3'000'000;
constexpr std::size_t most_sheets = 60;
/// Below so many cells, a piece shows too little of its outline and its texture.
constexpr double small_piece = 50;
constexpr int pixel_rows_of_light = 512;

using Sample = std::span<const ReadSheet* const>;

/// All that is tried in several ways.
struct Knobs {
    Outlining outlining;
    PieceSettings pieces;
};

Recipe with_knobs(Recipe recipe, const Knobs& knobs) {
    auto model = std::make_shared<TaughtModel>(*recipe.taught);
    model->outlining = knobs.outlining;
    recipe.taught = model;
    recipe.pieces = knobs.pieces;
    return recipe;
}

/// For each sheet, as the front camera shows them.
std::vector<std::vector<Found>> find_in_sample(const Recipe& recipe, Sample sample) {
    std::vector<std::vector<Found>> found(sample.size());
    for_each_in_parallel(sample.size(), [&](std::size_t, std::size_t index) {
        found[index] =
            find_on_side(recipe, sample[index]->frame, Side::front, sample[index]->swatches[Side::front])
                .pieces;
    });
    return found;
}

long count_in_sample(const Recipe& recipe, Sample sample) {
    const auto found = find_in_sample(recipe, sample);
    return std::transform_reduce(found.begin(), found.end(), 0L, std::plus(),
                                 [](const auto& each) { return std::ssize(each); });
}

/// Sets one of the `knobs` to the first value that makes hardly more pieces than it does now, or else to 0.
template <typename Value>
void keep_first_harmless(const Recipe& recipe, Sample sample, const Knobs& knobs, Value& knob,
                         std::initializer_list<Value> values) {
    const long before = count_in_sample(with_knobs(recipe, knobs), sample);
    for (const Value value : values) {
        knob = value;
        if (100 * (count_in_sample(with_knobs(recipe, knobs), sample) - before) <= before) return;
    }
    knob = {};
}

Knobs usual_knobs(const PieceSizes& sizes) {
    const double dust =
        sizes.is_one_a_frame ? std::min(sizes.smallest / 2, sizes.typical / 14) : sizes.typical / 20;
    return {{.smoothing =
                 sizes.typical < small_piece ? 0 : std::clamp(cvRound(std::sqrt(sizes.typical) / 25), 1, 4),
             .largest_hole = cvRound(sizes.typical / (sizes.is_one_a_frame ? 1 : 30))},
            {.area_above = static_cast<std::uint32_t>(std::max(dust, 4.0))}};
}

/// Rises with the share of the pieces that is found, and with how well.
double merit_on_labels(const Recipe& recipe, Sample sample) {
    const auto found = find_in_sample(recipe, sample);
    double overlaps = 0;
    std::size_t pieces = 1;
    for (std::size_t index = 0; index < sample.size(); ++index) {
        pieces += found[index].size();
        if (!sample[index]->sheet->labels) continue;
        const std::vector<Polygon>& polygons = sample[index]->sheet->labels->polygons;
        pieces += polygons.size();
        for (const Match& match : match_pieces(polygons, found[index])) overlaps += match.overlap;
    }
    return 2 * overlaps / static_cast<double>(pieces);
}

Knobs knobs_for_labels(const Recipe& recipe, const PieceSizes& sizes, Sample sample) {
    constexpr double clear_gain = 0.025;
    Knobs best = usual_knobs(sizes);
    best.outlining.doubt = costs_a_nat;
    best.outlining.largest_hole = cvRound(sizes.typical / 4);
    best.outlining.contact = 0.36F;
    best.outlining.shadow_material = recipe.taught->outlining.shadow_material;
    best.outlining.shadow_reach = cvRound(std::sqrt(sizes.typical) / 4);
    best.pieces.area_above = static_cast<std::uint32_t>(std::max(sizes.typical / 8, 4.0));
    best.pieces.neck = 0.55;
    double best_merit = merit_on_labels(with_knobs(recipe, best), sample);
    const auto vary = [&]<typename Value>(Value& knob, std::initializer_list<double> values) {
        for (const double value : values) {
            const Value before = std::exchange(knob, static_cast<Value>(value));
            const double merit = knob == before ? 0 : merit_on_labels(with_knobs(recipe, best), sample);
            if (merit > best_merit + clear_gain) {
                best_merit = merit;
            } else {
                knob = before;
            }
        }
    };
    const double smoothing = best.outlining.smoothing;
    vary(best.outlining.shadow_material, {0});
    vary(best.outlining.contact, {0.25, 0.45, 0});
    vary(best.pieces.neck, {0.68, 0.4, 0});
    vary(best.outlining.largest_hole, {sizes.typical / 30});
    vary(best.outlining.smoothing, {smoothing + 1, smoothing + 2, std::max(smoothing - 1, 0.0)});
    vary(best.pieces.area_above, {std::max(sizes.typical / 16, 4.0), std::max(sizes.typical / 40, 4.0)});
    vary(best.outlining.doubt, {0, 1.5 * costs_a_nat, 2 * costs_a_nat, -costs_a_nat});
    // It takes time, and so must earn its keep.
    Knobs quicker = best;
    quicker.outlining.contact = 0;
    return merit_on_labels(with_knobs(recipe, quicker), sample) > best_merit - clear_gain / 2 ? quicker
                                                                                              : best;
}

/// A bucket's frames show which parting would be wrong: any of a lone stone, and any by material.
Knobs knobs_for_buckets(const Recipe& recipe, const PieceSizes& sizes, Sample sample) {
    Knobs knobs = usual_knobs(sizes);
    knobs.outlining.doubt = costs_a_nat;
    knobs.pieces.neck = sizes.is_one_a_frame ? 0 : 0.68;
    if (sizes.is_one_a_frame) {
        keep_first_harmless(recipe, sample, knobs, knobs.pieces.neck, {0.68, 0.55, 0.4});
    }
    keep_first_harmless(recipe, sample, knobs, knobs.outlining.contact, {0.36F, 0.26F});
    if (!sizes.is_one_a_frame) return knobs;

    const auto found = find_in_sample(with_knobs(recipe, knobs), sample);
    const auto has_sliver = [](const std::vector<Found>& pieces) {
        return pieces.size() > 1 &&
               std::ranges::any_of(pieces, [](const Found& each) { return each.piece.is_cut; });
    };
    knobs.pieces.ignores_slivers = 50 * std::ranges::count_if(found, has_sliver) > std::ssize(found);
    return knobs;
}

/// On a dark chute, what was taken for shadows is noise.
bool shows_shadows(const Background& background) {
    const auto lit = std::ranges::count_if(background.picture, [&](Swatch cell) {
        return std::max({cell.blue, cell.green, cell.red}) >= background.quiet;
    });
    return !background.shadows.empty() && 2 * lit > std::ssize(background.picture);
}

Finder learn_finder(const Feed& feed, Sample sample, int step) {
    TaughtModel blank{.step = step, .light_rows = feed.is_stream() ? pixel_rows_of_light / step : 0};
    auto taught = std::make_shared<TaughtModel>(blank);
    auto model = std::make_shared<Model>(*feed.blank_recipe().model);
    model->lists_cells = model->takes_swatches = true;
    Finder finder{feed.blank_recipe()};
    for (const Side side : sides_of(finder.recipe.cameras)) {
        CameraSurvey survey = survey_camera(feed, sample, side, blank);
        taught->light[side] = std::move(survey.light);
        taught->scenery[side] = std::make_shared<Scenery>(std::move(survey.mixtures.background));
        if (side == Side::back) continue;
        if (!survey.sizes) {
            throw Error("no piece stands out from the background in {}; check the light and the trigger",
                        feed.buckets().front()->folder().string());
        }
        finder.sizes = *survey.sizes;
        model->sampling = survey.presence;
        taught->outlining.shadow_material = survey.mixtures.shadow_material;
    }
    finder.recipe.model = model;
    finder.recipe.taught = taught;
    const auto knobs_for = feed.is_labelled() ? knobs_for_labels : knobs_for_buckets;
    Knobs knobs = knobs_for(finder.recipe, finder.sizes, sample);
    // In mixed feed, two materials that touch are mostly two pieces.
    if (feed.is_unlabelled() && !finder.sizes.is_one_a_frame) knobs.outlining.contact = 0.36F;
    // Beside a lone stone, a stain is likelier than a second one, and would spoil each verdict.
    const bool may_be_crowded = feed.is_stream() || !finder.sizes.is_one_a_frame;
    if (may_be_crowded && shows_shadows(taught->scenery[Side::front]->background)) {
        keep_first_harmless(finder.recipe, sample, knobs, knobs.outlining.has_no_stray_shadows, {true});
        finder.saw_stray_shadows = !knobs.outlining.has_no_stray_shadows;
    }
    finder.recipe = with_knobs(finder.recipe, knobs);
    return finder;
}

Finder teach_at_step(const Feed& feed, int step, const Listener& listener) {
    Size sheet = feed.frame_size();
    if (feed.is_stream()) sheet.height = std::max(sheet.height, rows_of_a_sheet);
    const std::size_t room = most_cells / std::max<std::size_t>(swatch_grid(sheet, step).pixels(), 1);
    const auto sheets = feed.spread(std::clamp(room / feed.buckets().size(), folds, most_sheets));
    listener.begin("learning the background", sheets.size());
    std::vector<ReadSheet> read(sheets.size());
    feed.visit(sheets, step, [&](std::size_t place, ReadSheet each) { read[place] = std::move(each); });
    const auto outside = [&](std::size_t fold) {
        std::vector<const ReadSheet*> sample;
        for (const ReadSheet& each : read) {
            if (each.sheet != nullptr && (!each.sheet->labels || each.sheet->fold() != fold)) {
                sample.push_back(&each);
            }
        }
        return sample;
    };
    Finder finder = learn_finder(feed, outside(folds), step);
    if (step > 2 && finder.sizes.typical < small_piece) return teach_at_step(feed, 2, listener);
    if (!feed.is_labelled() || sheets.front()->places < folds) return finder;
    listener.begin("learning it again without each fifth of the labels", 0);
    finder.without_fold.resize(folds);
    for_each_in_parallel(
        folds,
        [&](std::size_t, std::size_t fold) {
            const auto sample = outside(fold);
            const bool shows_pieces =
                std::ranges::any_of(sample, [](const ReadSheet* each) { return !each->sheet->is_empty(); });
            finder.without_fold[fold] =
                shows_pieces ? learn_finder(feed, sample, step).recipe : finder.recipe;
        },
        2);
    return finder;
}

void settle_back_view(Finder& finder, const Feed& feed) {
    // Below this, too much of a stone's back would be taken for its surroundings.
    constexpr double close_agreement = 0.7;
    Recipe& recipe = finder.recipe;
    if (recipe.cameras == 1) return;
    const std::optional<BackView> view =
        BackViewSurvey(recipe, feed.buckets().front()->recording(), feed.is_stream()).best();
    const bool is_alone = finder.sizes.is_one_a_frame ||
                          (feed.is_labelled() && !feed.is_stream() && finder.sizes.pieces_a_sheet < 1.2);
    if (is_alone && (!view || view->agreement < close_agreement)) {
        recipe.pieces->is_back_apart = true;
        return;
    }
    if (!view) {
        throw Error(
            "the two cameras' outlines agree in no one way, so a piece's back cannot be found; check that "
            "the frames of a pair show the same pieces, or move the back frames away to teach from the front "
            "alone");
    }
    auto model = std::make_shared<Model>(*recipe.model);
    model->mirrors_back = view->is_mirrored;
    recipe.model = model;
    recipe.pieces->back_right = view->right;
    recipe.pieces->back_down = view->down;
}

}  // namespace

std::vector<Found> Finder::find_in(const ReadSheet& read) const {
    Recipe used = recipe;
    if (read.sheet->labels && !without_fold.empty()) {
        const Recipe& unseen = without_fold[read.sheet->fold()];
        used.taught = unseen.taught;
        used.pieces->area_above = unseen.pieces->area_above;
        used.pieces->neck = unseen.pieces->neck;
    }
    return find_in_frame(used, read.frame, read.swatches[Side::front], read.swatches[Side::back]).pieces;
}

Finder teach_finder(const Feed& feed, const Listener& listener) {
    const Size frame = feed.frame_size();
    if (feed.is_stream() && frame.height % 2 != 0) {
        throw Error("--stream: the strips are {}, and their height must be even", to_string(frame));
    }
    const bool is_large = feed.is_stream() ? frame.width >= 256 && frame.height % 4 == 0
                                           : std::min(frame.width, frame.height) >= 256;
    Finder finder = teach_at_step(feed, is_large ? 4 : 2, listener);
    settle_back_view(finder, feed);
    return finder;
}

std::vector<Match> match_pieces(std::span<const Polygon> polygons, std::span<const Found> pieces) {
    std::vector<Match> candidates;
    for (std::size_t polygon = 0; polygon < polygons.size(); ++polygon) {
        const cv::Rect2d labelled = polygons[polygon].box();
        for (std::size_t index = 0; index < pieces.size(); ++index) {
            const double overlap = 1 - cv::jaccardDistance(labelled, cv::Rect2d(box_of(pieces[index].piece)));
            if (overlap > 0.5) candidates.push_back({polygon, index, overlap});
        }
    }
    std::ranges::stable_sort(candidates, std::greater(), &Match::overlap);
    std::vector<bool> has_piece(polygons.size());
    std::vector<bool> has_polygon(pieces.size());
    std::erase_if(candidates, [&](const Match& match) {
        if (has_piece[match.polygon] || has_polygon[match.piece]) return true;
        has_piece[match.polygon] = has_polygon[match.piece] = true;
        return false;
    });
    return candidates;
}

}  // namespace oresight::teach
