#include "service/pieces/material_parting.hpp"

#include <map>
#include <numeric>
#include <opencv2/imgproc.hpp>

namespace oresight {
namespace {

constexpr int outside = -2;
constexpr int unclaimed = -1;
/// More are a pattern, and not a heap.
constexpr std::size_t most_patches = 256;

struct Patch {
    std::uint8_t material = 0;
    int area = 0;
    int outline = 0;
    cv::Vec4d shade_sum;
    /// Its outermost cells.
    std::vector<cv::Point> hull;
    /// How long its border with each other patch is.
    std::map<int, int> borders;
};

std::vector<std::uint8_t> ample_materials(const cv::Mat1b& materials, std::uint32_t area_above) {
    std::array<std::uint32_t, most_classes + 1> cells{};
    for (const std::uint8_t material : std::span(materials[0], materials.total())) ++cells[material];
    std::vector<std::uint8_t> ample;
    for (std::uint8_t material = 1; material <= most_classes; ++material) {
        if (cells[material] > area_above) ample.push_back(material);
    }
    return ample;
}

/// For each cell, the material that is most common around it.
cv::Mat1b prevailing(const cv::Mat1b& materials, std::span<const std::uint8_t> among, int reach) {
    cv::Mat1b winners(materials.size(), 0);
    cv::Mat1b most(materials.size(), 32);
    for (const std::uint8_t material : among) {
        cv::Mat1b votes;
        cv::blur(materials == material, votes, {2 * reach + 1, 2 * reach + 1}, {-1, -1}, cv::BORDER_CONSTANT);
        winners.setTo(material, votes > most);
        most = cv::Mat(cv::max(most, votes));
    }
    return winners;
}

/// Each claim spreads to the unclaimed cells that `may_join` it, the nearest first.
template <typename MayJoin>
void spread_claims(cv::Mat1i& claims, MayJoin may_join) {
    int* const claim_at = claims[0];
    std::vector<int> queue;
    for (int place = 0; place < claims.rows * claims.cols; ++place) {
        if (claim_at[place] >= 0) queue.push_back(place);
    }
    for (std::size_t next = 0; next < queue.size(); ++next) {
        const int place = queue[next];
        for (const int beside : {place - 1, place + 1, place - claims.cols, place + claims.cols}) {
            if (claim_at[beside] != unclaimed || !may_join(beside, claim_at[place])) continue;
            claim_at[beside] = claim_at[place];
            queue.push_back(beside);
        }
    }
}

/// Only what is thick and large enough starts a patch, which a shadow along a piece is not.
std::vector<Patch> claim_cores(cv::Mat1i& claims, const cv::Mat1b& winners,
                               std::span<const std::uint8_t> among, int reach, std::uint32_t area_above) {
    std::vector<Patch> patches;
    for (const std::uint8_t material : among) {
        cv::Mat1b cores;
        cv::erode(winners == material, cores, cv::Mat::ones(2 * reach + 1, 2 * reach + 1, CV_8U));
        cv::Mat1i labels;
        cv::Mat1i statistics;
        cv::Mat centres;
        std::vector<int> numbers(
            static_cast<std::size_t>(cv::connectedComponentsWithStats(cores, labels, statistics, centres, 4)),
            unclaimed);
        for (int label = 1; label < statistics.rows; ++label) {
            if (3L * statistics(label, cv::CC_STAT_AREA) <= area_above) continue;
            numbers.begin()[label] = static_cast<int>(patches.size());
            patches.push_back({material});
        }
        std::transform(
            labels[0], labels[0] + labels.total(), claims[0], claims[0],
            [&](int label, int claim) { return claim == unclaimed ? numbers.begin()[label] : claim; });
    }
    return patches;
}

std::vector<cv::Point> hull_around(std::vector<cv::Point> points, std::span<const cv::Point> more) {
    points.insert(points.end(), more.begin(), more.end());
    std::vector<cv::Point> hull;
    cv::convexHull(points, hull);
    return hull;
}

void survey_borders(const cv::Mat1i& claims, const cv::Mat4b& shades, std::vector<Patch>& patches) {
    const int* const claim_at = claims[0];
    for (int place = 0; place < claims.rows * claims.cols; ++place) {
        if (claim_at[place] < 0) continue;
        Patch& patch = patches.begin()[claim_at[place]];
        ++patch.area;
        patch.shade_sum += shades(place);
        for (const int beside : {place - 1, place + 1, place - claims.cols, place + claims.cols}) {
            if (claim_at[beside] == claim_at[place]) continue;
            ++patch.outline;
            patch.hull.emplace_back(place % claims.cols, place / claims.cols);
            if (claim_at[beside] >= 0) ++patch.borders[claim_at[beside]];
        }
    }
    for (Patch& patch : patches) patch.hull = hull_around(patch.hull, {});
}

/// As where one piece changes its colour along its length.
bool blend_into_each_other(const Patch& one, const Patch& other, int border) {
    constexpr double slack = 1.04;
    constexpr double unlike = 40;
    if (cv::norm(one.shade_sum / one.area - other.shade_sum / other.area) > unlike) return false;
    return cv::contourArea(hull_around(one.hull, other.hull)) <=
           slack * (cv::contourArea(one.hull) + cv::contourArea(other.hull)) + border;
}

/// The two patches that are most clearly one piece, the larger first, if any are.
std::optional<std::pair<int, int>> next_to_join(const std::vector<Patch>& patches, double contact) {
    std::optional<std::pair<int, int>> best;
    for (int number = 0; number < std::ssize(patches); ++number) {
        const Patch& patch = patches.begin()[number];
        for (const auto& [other_number, border] : patch.borders) {
            const Patch& other = patches.begin()[other_number];
            if (other.area > patch.area) continue;
            const double share =
                patch.material == other.material ? 1 : static_cast<double>(border) / other.outline;
            if (share <= contact && !best && blend_into_each_other(patch, other, border))
                best = {number, other_number};
            if (share <= contact) continue;
            contact = share;
            best = {number, other_number};
        }
    }
    return best;
}

void join_patches(std::vector<Patch>& patches, int kept_number, int gone_number) {
    Patch& kept = patches.begin()[kept_number];
    const Patch gone = std::exchange(patches.begin()[gone_number], {});
    kept.area += gone.area;
    kept.shade_sum += gone.shade_sum;
    kept.hull = hull_around(kept.hull, gone.hull);
    kept.outline += gone.outline - 2 * gone.borders.at(kept_number);
    for (const auto& [number, border] : gone.borders) {
        auto& borders = patches.begin()[number].borders;
        borders.erase(gone_number);
        if (number != kept_number) kept.borders[number] = borders[kept_number] += border;
    }
}

/// 255 on the cells that may be the shadow of another material.
cv::Mat shadows_in(const cv::Mat1b& winners, const Outlining& outlining, int least_thickness) {
    if (outlining.shadow_material == 0) return cv::Mat::zeros(winners.size(), CV_8U);
    const cv::Mat others = (winners != outlining.shadow_material) & (winners > 0);
    cv::Mat casters;
    cv::morphologyEx(others, casters, cv::MORPH_OPEN, cv::Mat(), {-1, -1}, least_thickness);
    cv::Mat distances;
    cv::distanceTransform(~casters, distances, cv::DIST_L2, cv::DIST_MASK_3);
    return (distances <= outlining.shadow_reach) & (winners == outlining.shadow_material);
}

}  // namespace

std::optional<Parts> part_by_material(const Region& region, const Surface& surface,
                                      const Outlining& outlining, std::uint32_t area_above) {
    const cv::Mat1b& materials = surface.materials;
    const std::vector<std::uint8_t> ample = ample_materials(materials, area_above);
    if (ample.size() < 2) return std::nullopt;
    const double least_side = std::sqrt(area_above);
    const cv::Mat blank = ~region.mask();
    cv::Mat1b winners = prevailing(materials, ample, std::max(1, cvRound(least_side / 3)));
    winners.setTo(0, blank);
    cv::Mat1i claims(materials.size(), unclaimed);
    claims.setTo(outside, blank);
    const int core_reach = std::max(1, cvRound(least_side / 4));
    const cv::Mat shadows = shadows_in(winners, outlining, core_reach);
    std::vector<Patch> patches =
        claim_cores(claims, cv::Mat(winners & ~shadows), ample, core_reach, area_above);
    if (patches.empty() || patches.size() > most_patches) return std::nullopt;

    // What is dark beside a dark piece is part of that, but no farther along the other one's shadow.
    if (outlining.shadow_material > 0) {
        cv::Mat distances;
        cv::distanceTransform((claims < 0) | (winners != outlining.shadow_material), distances, cv::DIST_L2,
                              cv::DIST_MASK_3);
        claims.setTo(outside, shadows & (distances > outlining.shadow_reach + core_reach));
    }
    spread_claims(claims,
                  [&](int place, int claim) { return winners(place) == patches.begin()[claim].material; });
    claims.setTo(outside, shadows & (claims < 0));
    spread_claims(claims, [](int /*place*/, int /*claim*/) { return true; });
    survey_borders(claims, surface.shades, patches);

    std::vector<int> numbers(patches.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    while (const auto pair = next_to_join(patches, outlining.contact)) {
        join_patches(patches, pair->first, pair->second);
        std::ranges::replace(numbers, pair->second, pair->first);
    }
    std::map<int, int> parts;
    for (int& number : numbers)
        number = parts.try_emplace(number, static_cast<int>(parts.size())).first->second;
    if (parts.size() < 2 && outlining.shadow_material == 0) return std::nullopt;
    for (int& claim : std::span(claims[0], claims.total()))
        claim = claim < 0 ? claim : numbers.begin()[claim];
    return Parts{claims, static_cast<int>(parts.size())};
}

}  // namespace oresight
