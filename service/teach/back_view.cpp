#include "service/teach/back_view.hpp"

#include <opencv2/imgproc.hpp>

#include "kernels/cpu/cpu_backend.hpp"
#include "service/explain/cell_pictures.hpp"
#include "service/pieces/frame_pieces.hpp"
#include "service/pieces/taught_finder.hpp"

namespace oresight::teach {
namespace {

using Views = Each<Side, cv::Mat1f>;

/// 255 on one camera's solid cells.
cv::Mat1b solid_cells(const Recipe& recipe, Side side, const ImageView& frame, Inspector& inspector) {
    const Size grid = grid_size(frame.size, recipe.model->sampling.step);
    if (!recipe.has_classifier()) {
        cv::Mat1b solid =
            picture_of(inspector.inspect({recipe.model, Side::front, frame}).cells.solid, grid.width);
        // A strip's last row is never solid, and those gaps would line up best with no shift.
        if (solid.rows > 1) solid.row(solid.rows - 2).copyTo(solid.row(solid.rows - 1));
        return solid;
    }
    recipe.require_fit(side, frame.size);
    const Rows<Swatch> swatches = inspector.inspect({recipe.model, side, frame}).cells.swatches;
    cv::Mat1b solid(grid.height, grid.width, std::uint8_t{0});
    for (const Found& found : find_on_side(recipe, frame.size, side, swatches).pieces) {
        paint(solid, found.region, 255);
    }
    return solid;
}

/// Each camera's solid cells in some pairs of one size, and their width in pixels. A stream's first strips
/// make one picture.
std::pair<std::vector<Views>, int> sample(Recipe recipe, const Recording& recording, bool is_stream) {
    constexpr std::size_t most_pairs = 32;
    constexpr int most_rows_of_cells = 2048;
    const auto cpu = make_cpu_backend();
    const auto inspector = cpu->make_inspector();
    // Walls stand still, and so drop out without their masks.
    recipe.model = std::make_shared<Model>(Model{.sampling = recipe.model->sampling,
                                                 .prefilter = recipe.model->prefilter,
                                                 .lists_cells = true,
                                                 .takes_swatches = recipe.has_classifier()});
    if (is_stream && recipe.pieces) recipe.pieces->area_above = 0;  // a strip shows only slices
    std::vector<Views> pairs;
    int width = 0;
    for (const std::size_t pair : recording.spread(is_stream ? recording.size() : most_pairs)) {
        Views views;
        try {
            const auto pictures = recording.pictures(pair, recipe.decoding, allocate_pages);
            for (const Side side : both_sides) {
                const ImageView& frame = pictures[side].view;
                if (pairs.empty()) width = frame.size.width;
                solid_cells(recipe, side, frame, *inspector).convertTo(views[side], CV_32F, 1.0 / 255);
            }
        } catch (const FrameError&) {
            continue;  // it is reported with the other faults
        }
        const cv::Size size = views[Side::front].size();
        if (pairs.empty() || (!is_stream && size == pairs.front()[Side::front].size())) {
            pairs.push_back(views);
        } else if (is_stream && size.width == pairs.front()[Side::front].cols) {
            for (const Side side : both_sides) pairs.front()[side].push_back(views[side]);
            if (pairs.front()[Side::front].rows > most_rows_of_cells) break;
        }
    }
    return {pairs, width};
}

/// Leaves what moves: of several pictures, each less their mean; of one, each column less its own.
void remove_what_stays(std::vector<Views>& pairs, Side side) {
    cv::Mat mean = cv::Mat::zeros(pairs.front()[side].size(), CV_32F);
    for (const Views& views : pairs) mean += views[side] / static_cast<double>(pairs.size());
    if (pairs.size() == 1) {
        cv::Mat1f columns;
        cv::reduce(mean, columns, 0, cv::REDUCE_AVG);
        mean = cv::repeat(columns, mean.rows, 1);
    }
    for (Views& views : pairs) views[side] -= mean;
}

/// The correlation for each shift of the back view, with no shift at `reach`.
cv::Mat1f agreements(std::span<const Views> pairs, bool is_mirrored, cv::Point reach) {
    cv::Mat1f total(2 * reach.y + 1, 2 * reach.x + 1, 0.0F);
    Each<Side, double> energy{};
    for (const Views& views : pairs) {
        cv::Mat1f back = views[Side::back].clone();
        if (is_mirrored) cv::flip(back, back, 1);
        cv::Mat1f front;
        cv::copyMakeBorder(views[Side::front], front, reach.y, reach.y, reach.x, reach.x,
                           cv::BORDER_CONSTANT);
        cv::Mat1f overlap;
        cv::matchTemplate(front, back, overlap, cv::TM_CCORR);
        total += overlap;
        for (const Side side : both_sides) energy[side] += views[side].dot(views[side]);
    }
    return total /= std::max(std::sqrt(energy[Side::front] * energy[Side::back]), 1.0);
}

}  // namespace

std::string BackView::as_yaml() const {
    return fmt::format("back: {}, back_shift: [{}, {}]", is_mirrored ? "mirrored" : "same", right, down);
}

BackViewSurvey::BackViewSurvey(const Recipe& recipe, const Recording& recording, bool is_stream) {
    auto [pairs, width] = sample(recipe, recording, is_stream);
    if (pairs.empty()) return;
    for (const Side side : both_sides) remove_what_stays(pairs, side);
    const int step = recipe.model->sampling.step;
    const cv::Point reach = cv::Point(pairs.front()[Side::front].size()) / 4;
    for (const bool is_mirrored : {false, true}) {
        const cv::Mat1f map = agreements(pairs, is_mirrored, reach);
        // Flipping the grid puts the cells too far to the right, by the pixels that its last column lacks and
        // one.
        const int excess = round_up(width, step) - width + 1;
        const cv::Point origin = reach - cv::Point(is_mirrored && 2 * excess > step ? 1 : 0, 0);
        BackView& view = candidates_.at(is_mirrored ? 1 : 0);
        cv::Point peak;
        cv::minMaxLoc(map, nullptr, &view.agreement, nullptr, &peak);
        view = {is_mirrored, (peak.x - origin.x) * step, (peak.y - origin.y) * step, view.agreement};

        const PieceSettings stated = recipe.pieces.value_or(PieceSettings());
        const cv::Point place = origin + cv::Point(stated.back_right, stated.back_down) / step;
        const cv::Rect around = cv::Rect(place.x - 1, place.y - 1, 3, 3) & cv::Rect({}, map.size());
        if (is_mirrored == recipe.model->mirrors_back && !around.empty()) {
            cv::minMaxLoc(map(around), nullptr, &stated_agreement_);
        }
    }
}

std::optional<BackView> BackViewSurvey::best() const {
    const auto [worse, better] = std::ranges::minmax(candidates_, {}, &BackView::agreement);
    return better.agreement > 0.4 && better.agreement > 1.2 * worse.agreement ? std::optional(better)
                                                                              : std::nullopt;
}

bool BackViewSurvey::contradicts_recipe() const {
    return best() && best()->agreement > 1.05 * stated_agreement_;
}

}  // namespace oresight::teach
