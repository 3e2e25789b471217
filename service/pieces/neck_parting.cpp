#include "service/pieces/neck_parting.hpp"

#include <numbers>
#include <numeric>
#include <opencv2/imgproc.hpp>

namespace oresight {
namespace {

constexpr int depths_a_cell = 3;

std::uint16_t deepest_in(std::span<const std::uint16_t> depths) {
    // Signed numbers have a vector instruction for this on every processor.
    std::int16_t deepest = 0;
    for (const std::uint16_t depth : depths) deepest = std::max(deepest, static_cast<std::int16_t>(depth));
    return static_cast<std::uint16_t>(deepest);
}

/// The places of the region's cells in `depths`, the deepest first.
std::vector<int> deepest_first(const cv::Mat1w& depths) {
    const std::span all(depths[0], depths.total());
    std::vector<int> starts(std::size_t{1} + deepest_in(all));
    for (const std::uint16_t depth : all) ++starts[depth];
    const auto cells = all.size() - static_cast<std::size_t>(starts.front());
    std::exclusive_scan(starts.rbegin(), starts.rend(), starts.rbegin(), 0);
    std::vector<int> places(all.size());
    for (int place = 0; place < std::ssize(all); ++place) {
        places.begin()[starts[all.begin()[place]]++] = place;
    }
    places.resize(cells);
    return places;
}

/// Whether any peak lies so far from the highest that a neck could lie between them.
bool has_second_peak(const cv::Mat1w& depths, double neck, double least_peak) {
    const std::span all(depths[0], depths.total());
    const auto highest = static_cast<int>(std::ranges::find(all, deepest_in(all)) - all.begin());
    const int pitch = depths.cols;
    // As two discs would, which meet in a neck of just that breadth.
    const double reach = std::sqrt(1 - neck * neck) / depths_a_cell;
    const auto least = static_cast<std::uint16_t>(least_peak);
    for (const std::uint16_t* at = &all.begin()[pitch + 1]; at < &all.end()[-pitch - 1]; ++at) {
        if (*at < std::max({least, at[-1], at[1], at[-pitch], at[pitch]}) ||
            *at < std::max({at[-pitch - 1], at[-pitch + 1], at[pitch - 1], at[pitch + 1]})) {
            continue;
        }
        const auto place = static_cast<int>(at - all.data());
        const cv::Point apart(place % pitch - highest % pitch, place / pitch - highest / pitch);
        if (cv::norm(apart) > reach * (*at + all.begin()[highest])) return true;
    }
    return false;
}

/// Areas that are deep in the middle, as a sinking level lays them bare. Two that meet become one, unless a
/// neck lies between them.
class Basins {
public:
    Basins(double neck, double least_peak) : neck_(neck), least_peak_(least_peak) {}

    int start(int peak) {
        basins_.push_back({static_cast<int>(basins_.size()), peak});
        ++count_;
        return basins_.back().joined_to;
    }

    void meet(int one, int other, int depth) {
        // The earlier is the deeper.
        const auto [deeper, shallower] = std::minmax({root_of(one), root_of(other)});
        Basin& basin = basins_.begin()[shallower];
        if (deeper == shallower || (depth < neck_ * basin.peak && basin.peak >= least_peak_)) return;
        basin.joined_to = deeper;
        --count_;
    }

    [[nodiscard]] int count() const { return count_; }

    /// For each that was started, the number of its part.
    [[nodiscard]] std::vector<int> numbers() const {
        std::vector<int> numbers;
        int next = 0;
        for (const Basin& basin : basins_) {
            const bool is_root = basin.joined_to == std::ssize(numbers);
            numbers.push_back(is_root ? next++ : numbers.begin()[basin.joined_to]);
        }
        return numbers;
    }

private:
    struct Basin {
        int joined_to = 0;
        int peak = 0;
    };

    int root_of(int basin) {
        while (basins_.begin()[basin].joined_to != basin) {
            int& next = basins_.begin()[basin].joined_to;
            basin = next = basins_.begin()[next].joined_to;
        }
        return basin;
    }

    double neck_;
    double least_peak_;
    std::vector<Basin> basins_;
    int count_ = 0;
};

}  // namespace

std::optional<Parts> part_at_necks(const Region& region, double neck, std::uint32_t area_above) {
    // Most pieces lie alone, and then have too few dents for a neck.
    const std::int64_t area = region.extent().area;
    if (neck == 0 || area <= 2L * area_above || region.hull().cells - area < 3 + area / 32) {
        return std::nullopt;
    }

    cv::Mat1f distances;
    cv::distanceTransform(region.mask(), distances, cv::DIST_L2, cv::DIST_MASK_3);
    cv::Mat1w depths;
    distances.convertTo(depths, CV_16U, depths_a_cell);
    const double least_peak = depths_a_cell * std::max(1.8, 0.8 * std::sqrt(area_above / std::numbers::pi));
    if (!has_second_peak(depths, neck, least_peak)) return std::nullopt;

    const std::vector<int> places = deepest_first(depths);
    Basins basins(neck, least_peak);
    // A cell that has been reached has its depth above its basin, so the largest key around is the way up.
    constexpr unsigned basin_bits = 18;
    constexpr std::uint32_t basin_mask = (1U << basin_bits) - 1;
    std::vector<std::uint32_t> keys(depths.total());
    const std::uint16_t* const depth_at = depths[0];
    const int pitch = depths.cols;
    for (const int place : places) {
        std::uint32_t* const key = &keys.begin()[place];
        const std::array around{key[-1],         key[1],          key[-pitch],    key[pitch],
                                key[-pitch - 1], key[-pitch + 1], key[pitch - 1], key[pitch + 1]};
        std::uint32_t steepest = 0;
        for (const std::uint32_t beside : around) steepest = std::max(steepest, beside);
        const std::uint32_t own =
            steepest == 0 ? static_cast<std::uint32_t>(basins.start(depth_at[place])) : steepest & basin_mask;
        if (own > basin_mask) return std::nullopt;
        *key = std::uint32_t{depth_at[place]} << basin_bits | own;
        std::uint32_t others = 0;
        for (const std::uint32_t beside : around) others |= beside == 0 ? 0 : beside ^ own;
        if ((others & basin_mask) == 0) continue;
        for (const std::uint32_t beside : around) {
            if (beside != 0 && (beside & basin_mask) != own) {
                basins.meet(static_cast<int>(own), static_cast<int>(beside & basin_mask), depth_at[place]);
            }
        }
    }
    if (basins.count() == 1) return std::nullopt;
    const std::vector<int> numbers = basins.numbers();
    Parts parts{cv::Mat1i(depths.size()), basins.count()};
    std::ranges::transform(keys, parts.numbers[0],
                           [&](std::uint32_t key) { return numbers[key & basin_mask]; });
    return parts;
}

}  // namespace oresight
