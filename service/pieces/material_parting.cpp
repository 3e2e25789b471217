#include "service/pieces/material_parting.hpp"

#include <map>
#include <numeric>
#include <opencv2/imgproc.hpp>

namespace oresight {
namespace {

/// More are a pattern, and not a heap.
constexpr int most_patches = 256;

/// Cells of one material, and later of one piece.
struct Patch {
    std::uint8_t material = 0;
    int area = 0;
    cv::Vec4d shade_sum;
    /// The length of its outline, and the cells along it.
    int outline = 0;
    std::vector<cv::Point> rim;
    /// How long its border with each other patch is.
    std::map<int, int> borders;
};

/// Which patch each cell of a mask belongs to.
class Claims {
public:
    static constexpr int outside = -2;
    static constexpr int unclaimed = -1;

    explicit Claims(const cv::Mat1b& mask) : numbers(mask.size()), at_(numbers[0]) {
        std::transform(mask[0], mask[0] + mask.total(), at_,
                       [](std::uint8_t cell) { return cell == 0 ? outside : unclaimed; });
    }

    [[nodiscard]] int end() const { return numbers.rows * numbers.cols; }
    [[nodiscard]] int& operator[](int place) const { return at_[place]; }
    [[nodiscard]] std::array<int, 4> beside(int place) const {
        return {place - 1, place + 1, place - numbers.cols, place + numbers.cols};
    }

    /// The claims at `places` spread to the unclaimed cells that `may_join` them, the nearest first. It adds
    /// those.
    template <typename MayJoin>
    void spread(std::vector<int>& places, MayJoin may_join) const {
        for (std::size_t next = 0; next < places.size(); ++next) {
            const int claim = at_[places[next]];
            for (const int place : beside(places[next])) {
                if (at_[place] != unclaimed || !may_join(place, claim)) continue;
                at_[place] = claim;
                places.push_back(place);
            }
        }
    }

    cv::Mat1i numbers;

private:
    int* at_;
};

/// For each cell, how many of those within `reach` of it are `counted`. Pieces are too small for OpenCV's
/// filters to be worth setting up.
template <typename Counted>
cv::Mat1i counts_around(const cv::Mat1b& cells, int reach, Counted counted) {
    const int side = 2 * reach + 1;
    cv::Mat1i sums(cells.rows + side, cells.cols + side);
    std::fill_n(sums[0], (reach + 1) * sums.cols, 0);
    for (int y = reach + 1; y < sums.rows; ++y) {
        int* const sum = sums[y];
        std::fill_n(sum, sums.cols, 0);
        if (y - reach - 1 < cells.rows) {
            std::transform(cells[y - reach - 1], cells[y - reach - 1] + cells.cols, sum + reach + 1, counted);
        }
        std::partial_sum(sum, sum + sums.cols, sum);
        std::transform(sum, sum + sums.cols, sums[y - 1], sum, std::plus());
    }
    cv::Mat1i counts(cells.size());
    for (int y = 0; y < cells.rows; ++y) {
        const int* const above = sums[y];
        const int* const below = sums[y + side];
        int* const count = counts[y];
        for (int x = 0, end = cells.cols; x < end; ++x) {
            count[x] = below[x + side] - below[x] - above[x + side] + above[x];
        }
    }
    return counts;
}

/// For each cell of the mask, the material that is most common around it, if any is common.
cv::Mat1b prevailing(const Surface& surface, const cv::Mat1b& mask, int reach) {
    cv::Mat1b winners(mask.size());
    std::uint8_t* const winner = winners[0];
    std::fill_n(winner, winners.total(), 0);
    std::vector<int> most(winners.total(), (2 * reach + 1) * (2 * reach + 1) / 8);
    for (const std::uint8_t material : surface.ample) {
        const cv::Mat1i votes =
            counts_around(surface.materials, reach, [=](std::uint8_t own) { return own == material; });
        const int* const vote = votes[0];
        const std::uint8_t* const inside = mask[0];
        for (std::size_t place = 0, end = most.size(); place < end; ++place) {
            winner[place] = vote[place] > most[place] ? material & inside[place] : winner[place];
            most[place] = std::max(most[place], vote[place]);
        }
    }
    return winners;
}

/// Only what is thick and large enough starts a patch. Returns the cells that it claims.
std::vector<int> claim_cores(const Claims& claims, const cv::Mat1b& winners, const Surface& surface,
                             int reach, std::uint32_t area_above, std::vector<Patch>& patches) {
    std::vector<int> claimed;
    std::vector<int> core;
    for (const std::uint8_t material : surface.ample) {
        cv::Mat1i counts = counts_around(winners, reach, [=](std::uint8_t own) { return own == material; });
        const auto is_core = [count = counts[0], whole = (2 * reach + 1) * (2 * reach + 1)](
                                 int place, int /*claim*/ = 0) { return count[place] == whole; };
        for (int place = 0; place < claims.end(); ++place) {
            if (!is_core(place) || claims[place] != Claims::unclaimed) continue;
            claims[place] = static_cast<int>(patches.size());
            core.assign(1, place);
            claims.spread(core, is_core);
            if (3 * core.size() > area_above) {
                patches.push_back({material});
                claimed.insert(claimed.end(), core.begin(), core.end());
                continue;
            }
            for (const int small : core) {
                std::tie(claims[small], counts(small)) = std::pair(Claims::unclaimed, 0);
            }
        }
    }
    return claimed;
}

cv::Mat distances_from(const cv::Mat& cells) {
    cv::Mat distances;
    cv::distanceTransform(~cells, distances, cv::DIST_L2, cv::DIST_MASK_3);
    return distances;
}

/// 255 on the cells that may be the shadow of another material.
cv::Mat shadows_in(const cv::Mat1b& winners, const Outlining& outlining, int least_thickness) {
    cv::Mat casters;
    cv::morphologyEx((winners != outlining.shadow_material) & (winners > 0), casters, cv::MORPH_OPEN,
                     cv::Mat(), {-1, -1}, least_thickness);
    return (distances_from(casters) <= outlining.shadow_reach) & (winners == outlining.shadow_material);
}

void survey_patches(const Claims& claims, std::span<const int> places, const cv::Mat4b& shades,
                    std::vector<Patch>& patches) {
    for (const int place : places) {
        const int claim = claims[place];
        Patch& patch = patches.begin()[claim];
        ++patch.area;
        patch.shade_sum += shades[0][place];
        const int before = patch.outline;
        for (const int beside : claims.beside(place)) {
            patch.outline += claims[beside] != claim ? 1 : 0;
            if (claims[beside] != claim && claims[beside] >= 0) ++patch.borders[claims[beside]];
        }
        if (patch.outline > before) patch.rim.emplace_back(place % shades.cols, place / shades.cols);
    }
}

double hull_area(std::vector<cv::Point> points, std::span<const cv::Point> more = {}) {
    points.insert(points.end(), more.begin(), more.end());
    std::vector<cv::Point> hull;
    cv::convexHull(points, hull);
    return cv::contourArea(hull);
}

/// As where one piece changes its colour a little along its length: they look much alike, and leave no dent.
bool blend_into_each_other(const Patch& one, const Patch& other, int border) {
    constexpr double slack = 1.04;
    constexpr double unlike = 40;
    return cv::norm(one.shade_sum / one.area - other.shade_sum / other.area) <= unlike &&
           hull_area(one.rim, other.rim) <= slack * (hull_area(one.rim) + hull_area(other.rim)) + border;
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
            if (share > contact || (!best && blend_into_each_other(patch, other, border))) {
                best = {number, other_number};
            }
            contact = std::max(contact, share);
        }
    }
    return best;
}

void join_patches(std::vector<Patch>& patches, int kept_number, int gone_number) {
    Patch& kept = patches.begin()[kept_number];
    const Patch gone = std::exchange(patches.begin()[gone_number], {});
    kept.area += gone.area;
    kept.shade_sum += gone.shade_sum;
    kept.outline += gone.outline - 2 * gone.borders.at(kept_number);
    kept.rim.insert(kept.rim.end(), gone.rim.begin(), gone.rim.end());
    for (const auto& [number, border] : gone.borders) {
        auto& borders = patches.begin()[number].borders;
        borders.erase(gone_number);
        if (number != kept_number) kept.borders[number] = borders[kept_number] += border;
    }
}

/// For each patch, the number of its part.
std::vector<int> join_into_parts(std::vector<Patch>& patches, double contact) {
    std::vector<int> numbers(patches.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    while (const auto pair = next_to_join(patches, contact)) {
        join_patches(patches, pair->first, pair->second);
        std::ranges::replace(numbers, pair->second, pair->first);
    }
    std::map<int, int> parts;
    for (int& number : numbers) {
        number = parts.try_emplace(number, static_cast<int>(parts.size())).first->second;
    }
    return numbers;
}

}  // namespace

std::optional<Surface> mixed_surface(const Region& region, const LitRows& rows, const CellTables& tables,
                                     std::uint32_t area_above) {
    const ShadeScales& scales = ShadeScales::get();
    const auto cells_of = [&](RowRun each) {
        return rows[each.row].subspan(each.run.first, each.run.end - each.run.first);
    };
    // Every third row, and only stretches of one material, tell most pieces cheaply that they are not mixed.
    std::array<std::uint32_t, most_classes + 1> cells{};
    for (const RowRun each : region.runs()) {
        if ((each.row - region.extent().top) % 3 != 1) continue;
        std::array<std::uint8_t, 2> before{};
        for (const Swatch swatch : cells_of(each)) {
            const std::uint8_t material = tables.material(scales.of(swatch));
            cells[material] += material == before[0] && material == before[1] ? 3U : 0U;
            before = {material, before[0]};
        }
    }
    Surface surface;
    for (std::uint8_t material = 1; material <= most_classes; ++material) {
        if (3 * cells[material] > 2 * area_above) surface.ample.push_back(material);
    }
    if (surface.ample.size() < 2) return std::nullopt;

    surface.materials = region.mask();
    surface.shades.create(surface.materials.size());
    for (const RowRun each : region.runs()) {
        cv::Vec4b* shade = &surface.shades(region.place_of(each.run.first, each.row));
        std::uint8_t* material = &surface.materials(region.place_of(each.run.first, each.row));
        for (const Swatch swatch : cells_of(each)) {
            const Shade own = scales.of(swatch);
            *shade++ = cv::Vec4b(own.data());
            *material++ = tables.material(own);
        }
    }
    return surface;
}

std::optional<Parts> part_by_material(const Region& region, const Surface& surface,
                                      const Outlining& outlining, std::uint32_t area_above) {
    const double least_side = std::sqrt(area_above);
    const int core_reach = std::max(1, cvRound(least_side / 4));
    const cv::Mat1b mask = region.mask();
    const cv::Mat1b winners = prevailing(surface, mask, std::max(1, cvRound(least_side / 3)));
    const bool has_shadows = std::ranges::count(surface.ample, outlining.shadow_material) > 0;
    const cv::Mat shadows = has_shadows ? shadows_in(winners, outlining, core_reach) : cv::Mat();
    Claims claims(mask);
    std::vector<Patch> patches;
    std::vector<int> claimed =
        claim_cores(claims, has_shadows ? cv::Mat(winners & ~shadows) : cv::Mat(winners), surface, core_reach,
                    area_above, patches);
    if (std::ssize(patches) < (has_shadows ? 1 : 2) || patches.size() > most_patches) return std::nullopt;

    // A dark piece gets back what lies beside it, but not the rest of its neighbour's shadow.
    if (has_shadows) {
        const cv::Mat dark_cores = (claims.numbers >= 0) & (winners == outlining.shadow_material);
        claims.numbers.setTo(Claims::outside,
                             shadows & (distances_from(dark_cores) > outlining.shadow_reach + core_reach));
    }
    claims.spread(claimed,
                  [&](int place, int claim) { return winners[0][place] == patches.begin()[claim].material; });
    if (has_shadows) claims.numbers.setTo(Claims::outside, shadows & (claims.numbers < 0));
    claims.spread(claimed, [](int /*place*/, int /*claim*/) { return true; });
    survey_patches(claims, claimed, surface.shades, patches);

    const std::vector<int> numbers = join_into_parts(patches, outlining.contact);
    const int count = std::ranges::max(numbers) + 1;
    if (count == 1 && !has_shadows) return std::nullopt;
    for (const int place : claimed) claims[place] = numbers.begin()[claims[place]];
    return Parts{claims.numbers, count};
}

}  // namespace oresight
