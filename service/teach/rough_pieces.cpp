#include "service/teach/rough_pieces.hpp"

#include <numeric>
#include <opencv2/imgproc.hpp>

#include "service/base/parallel.hpp"
#include "service/base/statistics.hpp"
#include "service/taught/shade.hpp"
#include "service/teach/frame_sample.hpp"

namespace oresight::teach {
namespace {

/// In the background's standard deviations.
constexpr double standing_out = 5;

/// Connected cells that stand out.
struct Spots {
    Spots() = default;
    explicit Spots(const cv::Mat& cells) {
        cv::Mat centres;
        cv::connectedComponentsWithStats(cells, labels, statistics, centres, 4);
    }

    [[nodiscard]] int end() const { return statistics.rows; }
    [[nodiscard]] int area(int label) const { return statistics(label, cv::CC_STAT_AREA); }
    /// 0 where there is none.
    [[nodiscard]] int largest() const {
        int best = 0;
        for (int label = 1; label < end(); ++label) {
            best = best == 0 || area(label) > area(best) ? label : best;
        }
        return best;
    }
    /// 255 on those that are `chosen`.
    template <typename Chosen>
    [[nodiscard]] cv::Mat1b where(Chosen chosen) const {
        cv::Mat1b cells(labels.size());
        std::transform(labels.begin(), labels.end(), cells.begin(),
                       [&](int label) { return label > 0 && chosen(label) ? 255 : 0; });
        return cells;
    }

    cv::Mat1i labels;
    cv::Mat1i statistics;
};

/// What turns the background's noise into a ball of radius 1 around 0.
cv::Mat whitening(std::span<const Plate> plates, std::span<const cv::Mat4f> excesses) {
    const int stride = (1 + static_cast<int>(excesses.front().total() * plates.size() / 20'000)) | 1;
    std::vector<cv::Vec4f> noise;
    for (std::size_t index = 0; index < plates.size(); ++index) {
        for (int cell = static_cast<int>(index) % stride; cell < excesses[index].size().area();
             cell += stride) {
            if (plates[index].clear(cell) != 0) noise.push_back(excesses[index](cell));
        }
    }
    if (noise.empty()) noise.emplace_back();
    // A frame that was drawn, or compressed, may have no noise at all.
    const cv::Matx44d least = cv::Matx44d::diag({0.5, 1.5, 1.5, 25});
    cv::Vec4d centre;
    cv::Matx44d covariance = least;
    for (int aspect = 0; aspect < 4; ++aspect) {
        std::vector<float> values(noise.size());
        std::ranges::transform(noise, values.begin(), [&](const cv::Vec4f& cell) { return cell[aspect]; });
        centre[aspect] = median_of(values);
        covariance(aspect, aspect) +=
            std::pow((percentile_of(values, 75) - percentile_of(values, 25)) / 1.35, 2);
    }
    for (int round = 0; round < 2; ++round) {
        const cv::Matx44d inverse = covariance.inv();
        cv::Matx44d sum;
        double count = 1;
        for (const cv::Vec4f& cell : noise) {
            const cv::Vec4d offset = cv::Vec4d(cell) - centre;
            if (offset.dot(inverse * offset) > 16) continue;
            sum += offset * offset.t();
            ++count;
        }
        covariance = least + sum * (1 / count);
    }
    cv::Mat1d variances;
    cv::Mat1d axes;
    cv::eigen(covariance, variances, axes);
    for (int axis = 0; axis < 4; ++axis) axes.row(axis) /= std::sqrt(variances(axis));
    cv::hconcat(axes, cv::Mat(-axes * cv::Mat(centre)), axes);
    return axes;
}

/// How far each cell of each plate lies from the background.
std::vector<cv::Mat1f> contrasts_of(std::span<const Plate> plates, const cv::Mat3b& picture) {
    std::vector<cv::Mat4f> excesses(plates.size());
    for_each_in_parallel(plates.size(), [&](std::size_t, std::size_t index) {
        cv::blur(excess_over(picture, plates[index]), excesses[index], {3, 3});
    });
    const cv::Mat transform = whitening(plates, excesses);
    std::vector<cv::Mat1f> contrasts(plates.size());
    for_each_in_parallel(plates.size(), [&](std::size_t, std::size_t index) {
        cv::Mat4f& excess = excesses[index];
        cv::transform(excess, excess, transform);
        cv::transform(excess.mul(excess), contrasts[index], cv::Matx14f::ones());
        cv::sqrt(contrasts[index], contrasts[index]);
        excess.release();
    });
    return contrasts;
}

/// For each spot, the contrast of the fainter parts of its middle.
std::vector<float> levels_of(const Spots& spots, const cv::Mat1f& contrast) {
    cv::Mat1f depths;
    cv::distanceTransform(spots.labels > 0, depths, cv::DIST_L2, cv::DIST_MASK_3);
    std::vector<float> deepest(static_cast<std::size_t>(spots.end()));
    for (int cell = 0; cell < depths.size().area(); ++cell) {
        float& depth = deepest.begin()[spots.labels(cell)];
        depth = std::max(depth, depths(cell));
    }
    std::vector<std::vector<float>> middles(deepest.size());
    for (int cell = 0; cell < depths.size().area(); ++cell) {
        const int label = spots.labels(cell);
        if (label > 0 && depths(cell) >= 0.4F * deepest.begin()[label]) {
            middles.begin()[label].push_back(contrast(cell));
        }
    }
    std::vector<float> levels(deepest.size());
    for (std::size_t label = 1; label < levels.size(); ++label) {
        levels[label] = percentile_of(std::move(middles[label]), 25);
    }
    return levels;
}

class RoughPieces {
public:
    RoughPieces(std::span<Plate> plates, const cv::Mat3b& picture)
        : plates_(plates),
          contrasts_(contrasts_of(plates, picture)),
          spots_(plates.size()),
          levels_(plates.size()) {
        cv::Mat1f counts(contrasts_.front().size(), 0);
        for (const cv::Mat1f& contrast : contrasts_) cv::accumulate(contrast > standing_out, counts);
        cv::Mat1b fixed = what_never_moves(cv::Mat(counts / 255), plates.size());
        cv::dilate(fixed, fixed, cv::Mat());
        for_each_in_parallel(plates.size(), [&](std::size_t, std::size_t index) {
            contrasts_[index].setTo(0, fixed);
            spots_[index] = Spots(contrasts_[index] > standing_out);
            levels_[index] = levels_of(spots_[index], contrasts_[index]);
        });
    }

    std::optional<PieceSizes> mark(bool may_be_one_a_frame) {
        if (!survey_sizes()) return std::nullopt;
        is_one_a_frame_ = may_be_one_a_frame && shows_one_a_frame();
        trim_shadows();
        if (!survey_sizes()) return std::nullopt;
        std::vector<double> areas;
        std::size_t sheets = 0;
        for (std::size_t index = 0; index < plates_.size(); ++index) {
            mark_plate(plates_[index], spots_[index], areas);
            sheets += is_empty(index) ? 0U : 1U;
        }
        PieceSizes sizes = sizes_of(std::move(areas), sheets);
        sizes.is_one_a_frame = is_one_a_frame_;
        return sizes;
    }

private:
    [[nodiscard]] bool is_empty(std::size_t index) const { return plates_[index].read->sheet->is_empty(); }

    /// Calls `visit` for each spot that is more than dust, on the plates that have pieces.
    template <typename Visit>
    void visit_spots(Visit visit) const {
        for (std::size_t index = 0; index < plates_.size(); ++index) {
            for (int label = 1; label < spots_[index].end() && !is_empty(index); ++label) {
                if (spots_[index].area(label) > dust_) visit(index, label);
            }
        }
    }

    bool survey_sizes() {
        constexpr int blurred_speck = 12;
        dust_ = blurred_speck;
        std::vector<double> areas;
        visit_spots([&](std::size_t index, int label) { areas.push_back(spots_[index].area(label)); });
        if (areas.empty()) return false;
        typical_ = sizes_of(std::move(areas), 1).typical;
        dust_ = std::max(dust_, typical_ / (is_one_a_frame_ ? 60 : 30));
        return true;
    }

    [[nodiscard]] bool shows_one_a_frame() const {
        std::vector<int> totals(plates_.size());
        visit_spots([&](std::size_t index, int label) { totals[index] += spots_[index].area(label); });
        int balance = 0;
        for (std::size_t index = 0; index < totals.size(); ++index) {
            if (totals[index] > 0) {
                balance += spots_[index].area(spots_[index].largest()) > 0.7 * totals[index] ? 1 : -4;
            }
        }
        return balance > 0;
    }

    // An outline lies at about half of its piece's contrast. A heap may hold a faint piece beside a bright
    // one.
    void trim_shadows() {
        constexpr float outline = 0.45F;
        std::vector<float> all_levels;
        visit_spots(
            [&](std::size_t index, int label) { all_levels.push_back(levels_[index].begin()[label]); });
        const float most = is_one_a_frame_ ? 1e6F : percentile_of(std::move(all_levels), 10);
        for_each_in_parallel(plates_.size(), [&](std::size_t, std::size_t index) {
            const cv::Mat1i& labels = spots_[index].labels;
            cv::Mat1b kept(labels.size());
            std::transform(labels.begin(), labels.end(), contrasts_[index].begin(), kept.begin(),
                           [&](int label, float contrast) {
                               return label > 0 && contrast >
                                                       outline * std::min(levels_[index].begin()[label], most)
                                          ? 255
                                          : 0;
                           });
            if (is_one_a_frame_) {
                std::vector<std::vector<cv::Point>> outlines;
                cv::findContours(kept, outlines, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
                cv::drawContours(kept, outlines, -1, 255, cv::FILLED);
            }
            spots_[index] = Spots(kept);
        });
    }

    void mark_plate(Plate& plate, const Spots& spots, std::vector<double>& areas) const {
        const Sheet& sheet = *plate.read->sheet;
        // A mark on the empty belt is background, and only a stray piece is not.
        const double clutter = sheet.is_empty() ? typical_ / 4 : dust_;
        cv::dilate(spots.where([&](int label) { return spots.area(label) > clutter; }), plate.clear,
                   cv::Mat());
        cv::bitwise_not(plate.clear, plate.clear);
        const int largest = spots.largest();
        const auto is_piece = [&](int label) {
            return !sheet.is_empty() && spots.area(label) > dust_ && (!is_one_a_frame_ || label == largest);
        };
        cv::erode(spots.where(is_piece), plate.classes, cv::Mat(), {-1, -1}, typical_ > 100 ? 2 : 1);
        plate.classes.setTo(sheet.class_number.value_or(0) + 1, plate.classes);
        for (int label = 1; label < spots.end(); ++label) {
            if (is_piece(label)) areas.push_back(spots.area(label));
        }
    }

    std::span<Plate> plates_;
    std::vector<cv::Mat1f> contrasts_;
    std::vector<Spots> spots_;
    std::vector<std::vector<float>> levels_;
    double typical_ = 0;
    double dust_ = 0;
    bool is_one_a_frame_ = false;
};

}  // namespace

cv::Mat4f excess_over(const cv::Mat3b& picture, const Plate& plate) {
    const ShadeScales& scales = ShadeScales::get();
    cv::Mat4f excess(plate.swatches.size());
    for (int y = 0; y < excess.rows; ++y) {
        for (int x = 0; x < excess.cols; ++x) {
            const Shade own = scales.of(as_swatch(plate.swatches(y, x)));
            const Shade usual = scales.of(as_swatch(picture(y % picture.rows, x)));
            std::ranges::transform(own, usual, excess(y, x).val, std::minus());
        }
    }
    return excess;
}

std::optional<PieceSizes> mark_rough_pieces(std::span<Plate> plates, const cv::Mat3b& picture,
                                            bool may_be_one_a_frame) {
    return RoughPieces(plates, picture).mark(may_be_one_a_frame);
}

PieceSizes sizes_of(std::vector<double> areas, std::size_t sheets) {
    std::ranges::sort(areas);
    std::vector<double> totals(areas.size());
    std::partial_sum(areas.begin(), areas.end(), totals.begin());
    return {.typical = areas.begin()[std::ranges::lower_bound(totals, totals.back() / 2) - totals.begin()],
            .smallest = areas[areas.size() / 100],
            .pieces_a_sheet = static_cast<double>(areas.size()) / static_cast<double>(sheets)};
}

}  // namespace oresight::teach
