#include "service/teach/plate_mixtures.hpp"

#include <map>
#include <opencv2/imgproc.hpp>
#include <opencv2/ml.hpp>

#include "service/base/statistics.hpp"
#include "service/teach/frame_sample.hpp"
#include "service/teach/rough_pieces.hpp"

namespace oresight::teach {
namespace {

constexpr std::size_t cells_in_a_mixture = 4000;
constexpr int clusters_in_a_mixture = 4;

/// `least` is added to each variance, for the width of the tables' bins and for what the sample lacks.
Mixture fit_mixture(const std::vector<cv::Vec4f>& shades, const cv::Vec4f& least) {
    constexpr int cells_a_cluster = 50;
    const int clusters = std::min(clusters_in_a_mixture, static_cast<int>(shades.size()) / cells_a_cluster);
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

cv::Vec4f excess_of(const PlateCell& cell, const cv::Mat3b& picture) {
    return shade_of(cell.swatch()) - shade_of(cell.in(picture));
}

int contrast_of(const PlateCell& cell, const cv::Mat3b& picture) {
    return distance(cell.swatch().colour(), cell.in(picture).colour());
}

/// A cell whose brightness exceeds the picture's by less than this is darker than noise makes it.
float limit_of_shadows(const cv::Mat3b& picture, std::span<const Plate> plates) {
    std::vector<float> levels{0};
    for (const PlateCell& cell : some_cells(plates, cells_in_a_mixture, &Plate::clear)) {
        levels.push_back(excess_of(cell, picture)[brightness]);
    }
    const float middle = median_of(levels);
    return middle - 3 * std::max(percentile_of(levels, 75) - middle, 1.0F);
}

/// All but a few of the clear cells differ from the picture by less.
int contrast_of_clutter(const cv::Mat3b& picture, std::span<const Plate> plates) {
    std::vector<int> contrasts{0};
    for (const PlateCell& cell : some_cells(plates, 4 * cells_in_a_mixture, &Plate::clear)) {
        contrasts.push_back(contrast_of(cell, picture));
    }
    std::ranges::sort(contrasts, std::greater());
    return contrasts[contrasts.size() / 300];
}

/// Shadows are a small part of the background, but about as common as pieces. So they get clusters of their
/// own, unless they would hide a class that looks like them.
void fit_spreads(Background& background, const cv::Mat3b& picture, std::span<const Plate> plates,
                 float shadow_below, int shadow_reach, bool hides_a_class) {
    constexpr float weight_of_shadows = 0.3F;
    const auto fit_to = [&](std::map<const Plate*, cv::Mat>& masks) {
        std::vector<cv::Vec4f> excesses;
        for (const PlateCell& cell :
             some_cells(plates, cells_in_a_mixture, [&](const Plate& plate) { return masks[&plate]; })) {
            excesses.push_back(excess_of(cell, picture));
        }
        return fit_mixture(excesses, {1.5, 3, 3, 100});
    };
    std::map<const Plate*, cv::Mat> plain;
    std::map<const Plate*, cv::Mat> shadows;
    for (const Plate& plate : plates) {
        cv::Mat excess;
        cv::extractChannel(excess_over(picture, plate), excess, brightness);
        cv::Mat near;
        cv::dilate(plate.classes, near, cv::Mat(), {-1, -1}, shadow_reach);
        shadows[&plate] = plate.clear & (near > 0) & (excess < shadow_below);
        plain[&plate] = plate.clear & ~shadows[&plate];
        // Such pieces are easily overlooked in labelling.
        if (hides_a_class) plain[&plate] &= excess >= 2 * shadow_below;
    }
    background.spread = fit_to(plain);
    if (!hides_a_class) background.shadows = fit_to(shadows);
    for (Cluster& cluster : background.shadows) cluster.weight *= weight_of_shadows;
}

}  // namespace

PlateMixtures learn_mixtures(const cv::Mat3b& picture, std::span<const Plate> plates, int classes,
                             double typical_area) {
    constexpr float like_tint = 16;
    PlateMixtures mixtures{{.size = {picture.cols, picture.rows}}};
    Background& background = mixtures.background;
    for (const cv::Vec3b& colour : picture) background.picture.push_back(as_swatch(colour));
    const float shadow_below = limit_of_shadows(picture, plates);
    std::vector<int> least_contrasts;
    double most_shadowy = 0.3;
    for (int number = 1; number <= classes; ++number) {
        std::vector<cv::Vec4f> shades;
        std::vector<int> contrasts;
        double shadowy = 0;
        const auto cells = some_cells(plates, cells_in_a_mixture,
                                      [&](const Plate& plate) { return plate.classes == number; });
        for (const PlateCell& cell : cells) {
            shades.push_back(shade_of(cell.swatch()));
            contrasts.push_back(contrast_of(cell, picture));
            const cv::Vec4f excess = excess_of(cell, picture);
            const bool is_shadowy = excess[brightness] < shadow_below &&
                                    std::hypot(excess[blueness], excess[redness]) < like_tint;
            shadowy += is_shadowy ? 1 / static_cast<double>(cells.size()) : 0;
        }
        if (shadowy > most_shadowy) {
            std::tie(most_shadowy, mixtures.shadow_material) = std::pair(shadowy, number);
        }
        if (!cells.empty()) least_contrasts.push_back(percentile_of(contrasts, 2));
        background.materials.push_back(fit_mixture(shades, {8, 8, 8, 100}));
    }
    const int faint = 1 + (least_contrasts.empty() ? 0 : std::ranges::min(least_contrasts) / 2);
    constexpr int faintest_stranger = 24;  // which may stand out far less than all that was taught
    background.quiet = std::min(faint, faintest_stranger);
    background.loud = std::min(std::max(contrast_of_clutter(picture, plates) * 2, faint * 3 / 2 + 8), 255);
    fit_spreads(background, picture, plates, shadow_below, 2 + cvRound(std::sqrt(typical_area) / 4),
                mixtures.shadow_material > 0);
    return mixtures;
}

}  // namespace oresight::teach
