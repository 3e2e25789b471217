#include "service/teach/background_survey.hpp"

#include <opencv2/imgproc.hpp>
#include <opencv2/ml.hpp>

#include "service/base/statistics.hpp"
#include "service/pieces/lit_rows.hpp"
#include "service/teach/background_picture.hpp"
#include "service/teach/frame_sample.hpp"
#include "service/teach/rough_pieces.hpp"

namespace oresight::teach {
namespace {

constexpr std::size_t cells_in_a_mixture = 4000;

/// Frames of other sizes are stretched, as the background will be for them.
cv::Mat4b relit_swatches(const ReadSheet& read, Side side, const TaughtModel& model, cv::Size grid) {
    const Rows<Swatch>& seen = read.swatches[side];
    LitRows rows(model, side, &seen);
    cv::Mat4b swatches(seen.size(), static_cast<int>(seen[0].size()));
    for (int y = 0; y < seen.size(); ++y) {
        rows.add(seen[y]);
        std::memcpy(swatches.ptr(y), rows[y].data(), rows[y].size_bytes());
        rows.drop_before(y);
    }
    if (swatches.size() != grid) cv::resize(swatches, swatches, grid, 0, 0, cv::INTER_NEAREST_EXACT);
    return swatches;
}

/// Adds each polygon's cells to `areas`.
void mark_labels(Plate& plate, const Feed& feed, int step, std::vector<double>& areas) {
    const Size grid = swatch_grid(plate.read->frame, step);
    cv::Mat classes = cv::Mat::zeros(grid.height, grid.width, CV_8U);
    for (const Polygon& polygon : plate.read->sheet->labels->polygons) {
        polygon.draw(classes, step, feed.class_of(polygon) + 1);
        areas.push_back(
            cv::contourArea(std::vector<cv::Point2f>(polygon.corners.begin(), polygon.corners.end())) /
            (step * step));
    }
    cv::resize(classes, classes, plate.swatches.size(), 0, 0, cv::INTER_NEAREST_EXACT);
    cv::dilate(classes > 0, plate.clear, cv::Mat());
    cv::bitwise_not(plate.clear, plate.clear);
    cv::Mat rims;
    cv::morphologyEx(classes, rims, cv::MORPH_GRADIENT, cv::Mat());
    plate.classes = classes.setTo(0, rims);
}

struct PlateCell {
    const Plate* plate = nullptr;
    cv::Point place;

    [[nodiscard]] Swatch swatch() const { return as_swatch(plate->swatches(place)); }
};

/// About `wanted` of the cells that `mask_of` gives for each plate, at random.
template <typename MaskOf>
std::vector<PlateCell> some_cells(std::span<const Plate> plates, std::size_t wanted, MaskOf mask_of) {
    double all = 0;
    for (const Plate& plate : plates) all += cv::countNonZero(mask_of(plate));
    cv::RNG random;
    std::vector<PlateCell> cells;
    for (const Plate& plate : plates) {
        std::vector<cv::Point> places;
        cv::findNonZero(mask_of(plate), places);
        for (const cv::Point place : places) {
            if (random.uniform(0.0, all) < static_cast<double>(wanted)) cells.push_back({&plate, place});
        }
    }
    return cells;
}

/// `least` is added to each variance, for the width of the tables' bins and for what the sample lacks.
Mixture fit_mixture(std::vector<cv::Vec4f> shades, int clusters, cv::Vec4f least) {
    constexpr int cells_a_cluster = 50;
    clusters = std::min(clusters, static_cast<int>(shades.size()) / cells_a_cluster);
    if (clusters == 0) return {};
    // Levels are whole numbers, and a cluster must not shrink onto one of them.
    cv::theRNG() = cv::RNG();
    cv::Mat1f noise(static_cast<int>(shades.size()), 4);
    cv::randu(noise, -1, 1);
    const cv::Ptr<cv::ml::EM> learner = cv::ml::EM::create();
    learner->setClustersNumber(clusters);
    learner->setCovarianceMatrixType(cv::ml::EM::COV_MAT_GENERIC);
    learner->setTermCriteria({cv::TermCriteria::COUNT, 8, 0});
    learner->trainEM(cv::Mat(shades).reshape(1) + noise);
    std::vector<cv::Mat> covariances;
    learner->getCovs(covariances);

    Mixture mixture;
    for (int index = 0; index < static_cast<int>(covariances.size()); ++index) {
        Cluster cluster{static_cast<float>(learner->getWeights().at<double>(index))};
        std::ranges::copy(cv::Vec4f(learner->getMeans().row(index)).val, cluster.centre.begin());
        const cv::Matx44f covariance = covariances.begin()[index];
        std::ranges::copy(((covariance + covariance.t()) * 0.5F + cv::Matx44f::diag(least)).val,
                          cluster.covariance.begin());
        if (is_sound(cluster)) mixture.push_back(cluster);
    }
    return mixture;
}

cv::Vec4f shade_of(Swatch swatch) {
    return cv::Vec4b(ShadeScales::get().of(swatch).data());
}

Background learn_background(const cv::Mat3b& picture, std::span<const Plate> plates, int classes) {
    Background background{{picture.cols, picture.rows}};
    for (const cv::Vec3b& colour : picture) background.picture.push_back(as_swatch(colour));
    const auto usual_at = [&](const PlateCell& cell) {
        return as_swatch(picture(cell.place.y % picture.rows, cell.place.x));
    };

    std::vector<cv::Vec4f> excesses;
    for (const PlateCell& cell :
         some_cells(plates, 2 * cells_in_a_mixture, [](const Plate& plate) { return plate.clear; })) {
        excesses.push_back(shade_of(cell.swatch()) - shade_of(usual_at(cell)));
    }
    background.spread = fit_mixture(std::move(excesses), 6, {1.5, 3, 3, 100});

    background.quiet = 255;
    for (int number = 1; number <= classes; ++number) {
        std::vector<cv::Vec4f> shades;
        std::vector<int> contrasts;
        for (const PlateCell& cell : some_cells(
                 plates, cells_in_a_mixture, [&](const Plate& plate) { return plate.classes == number; })) {
            const Swatch own = cell.swatch();
            shades.push_back(shade_of(own));
            contrasts.push_back(distance(own.colour(), usual_at(cell).colour()));
        }
        if (!contrasts.empty())
            background.quiet = std::min(background.quiet, 1 + percentile_of(contrasts, 2) / 2);
        background.materials.push_back(fit_mixture(std::move(shades), 4, {8, 8, 8, 100}));
    }
    if (background.quiet == 255) background.quiet = 1;
    return background;
}

Sampling presence_of(std::span<const Plate> plates) {
    constexpr int least_margin = 10;
    const auto clear = some_cells(plates, cells_in_a_mixture, [](const Plate& plate) { return plate.clear; });
    const auto pieces =
        some_cells(plates, cells_in_a_mixture, [](const Plate& plate) { return plate.classes; });
    Sampling best;
    if (clear.empty() || pieces.empty()) return best;
    std::pair best_merit(-1L, 0);
    for (const Channel channel : all<Channel>) {
        for (const Polarity polarity : {Polarity::above, Polarity::below}) {
            // Inverting both sides turns "below" into "above".
            const int inversion = polarity == Polarity::below ? 255 : 0;
            const auto levels_of = [&](std::span<const PlateCell> cells) {
                std::vector<int> levels(cells.size());
                std::ranges::transform(cells, levels.begin(), [&](const PlateCell& cell) {
                    return cell.plate->swatches(cell.place)[static_cast<int>(channel)] ^ inversion;
                });
                return levels;
            };
            const std::vector<int> levels = levels_of(pieces);
            const int background = percentile_of(levels_of(clear), 90);
            const int margin = std::max(least_margin, (percentile_of(levels, 20) - background) / 2);
            const int threshold = std::min(background + margin, 254);
            const std::pair merit(
                20 * std::ranges::count_if(levels, [&](int level) { return level > threshold; }) /
                    (std::ssize(levels) + 1),
                margin);
            if (merit <= best_merit) continue;
            best_merit = merit;
            best = {channel, polarity, static_cast<std::uint8_t>(threshold ^ inversion)};
        }
    }
    return best;
}

}  // namespace

// The background, the light and the pieces are each found from the other two, in turn.
CameraSurvey survey_camera(const Feed& feed, std::span<const ReadSheet* const> sheets, Side side,
                           const TaughtModel& blank) {
    const Size first_grid = swatch_grid(sheets.front()->frame, blank.step);
    const cv::Size grid(first_grid.width, first_grid.height);
    TaughtModel model = blank;
    CameraSurvey survey;
    std::vector<Plate> plates;
    for (const ReadSheet* sheet : sheets)
        plates.push_back({sheet, relit_swatches(*sheet, side, model, grid)});

    const bool is_outlined = feed.is_labelled() && side == Side::front;
    const cv::Mat1b guess = is_outlined ? cv::Mat1b() : first_guess_at_clear_cells(plates);
    std::vector<double> areas;
    for (Plate& plate : plates) {
        plate.clear = plate.read->sheet->is_empty() ? cv::Mat1b(grid, 255) : guess.clone();
        plate.classes = cv::Mat1b(grid, 0);
        if (is_outlined && plate.read->sheet->labels) mark_labels(plate, feed, blank.step, areas);
    }
    if (!areas.empty()) survey.sizes = sizes_of(std::move(areas), plates.size());

    cv::Mat3b picture;
    for (int round = 0; round < (is_outlined ? 2 : 3); ++round) {
        picture = background_picture(plates, feed.is_stream());
        model.light[side] = survey.light = choose_light_probes(picture, plates);
        for (Plate& plate : plates) plate.swatches = relit_swatches(*plate.read, side, model, grid);
        if (!is_outlined)
            survey.sizes = mark_rough_pieces(plates, picture, !feed.is_stream() && !feed.is_labelled());
    }
    survey.background = learn_background(picture, plates, static_cast<int>(feed.classes()->size()));
    survey.presence = presence_of(plates);
    survey.presence.step = blank.step;
    return survey;
}

}  // namespace oresight::teach
