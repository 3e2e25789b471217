#include "service/teach/background_survey.hpp"

#include <opencv2/imgproc.hpp>

#include "service/base/statistics.hpp"
#include "service/pieces/lit_rows.hpp"
#include "service/teach/background_picture.hpp"
#include "service/teach/rough_pieces.hpp"

namespace oresight::teach {
namespace {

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
    constexpr int unmarked = 255;
    for (const Polygon& polygon : plate.read->sheet->labels->polygons) {
        polygon.draw(classes, step, polygon.is_unmarked() ? unmarked : feed.class_of(polygon) + 1);
        areas.push_back(
            cv::contourArea(std::vector<cv::Point2f>(polygon.corners.begin(), polygon.corners.end())) /
            (step * step));
    }
    cv::resize(classes, classes, plate.swatches.size(), 0, 0, cv::INTER_NEAREST_EXACT);
    cv::dilate(classes > 0, plate.clear, cv::Mat());
    cv::bitwise_not(plate.clear, plate.clear);
    cv::Mat rims;
    cv::morphologyEx(classes, rims, cv::MORPH_GRADIENT, cv::Mat());
    plate.classes = classes.setTo(0, rims | (classes == unmarked));
}

/// Deals the pieces' cells out by colour, so that unlike pieces which touch can be parted before any has a
/// class.
void guess_materials(std::span<Plate> plates, int materials, double typical_area) {
    const int reach = std::max(cvRound(std::sqrt(typical_area) / 12), 1);
    std::map<const Plate*, cv::Mat3f> colours;
    for (const Plate& plate : plates) {
        cv::Mat3b colour;
        cv::cvtColor(plate.swatches, colour, cv::COLOR_BGRA2BGR);
        cv::blur(colour, colour, {2 * reach + 1, 2 * reach + 1});
        cv::cvtColor(colour, colour, cv::COLOR_BGR2Lab);
        // Brightness varies much within one piece.
        cv::multiply(colour, cv::Scalar(0.2, 1, 1), colours[&plate], 1, CV_32F);
    }
    std::vector<cv::Vec3f> sample;
    for (const PlateCell& cell : some_cells(plates, 20'000, &Plate::classes)) {
        sample.push_back(colours[cell.plate](cell.place));
    }
    if (std::ssize(sample) < materials) return;
    cv::Mat groups;
    cv::Mat1f centres;
    cv::setRNGSeed(1);
    cv::kmeans(sample, materials, groups, {cv::TermCriteria::COUNT, 20, 0}, 3, cv::KMEANS_PP_CENTERS,
               centres);
    const cv::Mat3f usual = centres.reshape(3);
    for (Plate& plate : plates) {
        std::transform(plate.classes.begin(), plate.classes.end(), colours[&plate].begin(),
                       plate.classes.begin(), [&](std::uint8_t own, const cv::Vec3f& colour) {
                           const auto nearest = std::min_element(
                               usual.begin(), usual.end(), [&](const cv::Vec3f& one, const cv::Vec3f& other) {
                                   return cv::norm(one, colour) < cv::norm(other, colour);
                               });
                           return own == 0 ? 0 : 1 + nearest.lpos();
                       });
    }
}

Sampling presence_of(std::span<const Plate> plates) {
    constexpr int least_margin = 10;
    constexpr std::size_t enough = 4000;
    const auto clear = some_cells(plates, enough, &Plate::clear);
    const auto pieces = some_cells(plates, enough, &Plate::classes);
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
    for (const ReadSheet* sheet : sheets) {
        plates.push_back({sheet, relit_swatches(*sheet, side, model, grid)});
    }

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
        if (!is_outlined) {
            survey.sizes = mark_rough_pieces(plates, picture, !feed.is_stream() && !feed.is_labelled());
        }
    }
    constexpr int materials_guessed = 4;
    const int materials = feed.is_unlabelled() ? materials_guessed : static_cast<int>(feed.classes()->size());
    if (feed.is_unlabelled() && survey.sizes) guess_materials(plates, materials, survey.sizes->typical);
    survey.mixtures = learn_mixtures(picture, plates, materials, survey.sizes.value_or(PieceSizes()).typical);
    survey.presence = presence_of(plates);
    survey.presence.step = blank.step;
    return survey;
}

}  // namespace oresight::teach
