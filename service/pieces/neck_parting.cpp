#include "service/pieces/neck_parting.hpp"

#include <numbers>
#include <numeric>
#include <opencv2/imgproc.hpp>

namespace oresight {
namespace {

constexpr int depths_a_cell = 3;

/// The places of the region's cells in `depths`, the deepest first.
std::vector<int> deepest_first(const cv::Mat1w& depths) {
    const std::span all(depths[0], depths.total());
    std::vector<int> starts(std::size_t{1} + std::ranges::max(all));
    for (const std::uint16_t depth : all) ++starts[depth];
    const auto cells = all.size() - static_cast<std::size_t>(starts.front());
    std::exclusive_scan(starts.rbegin(), starts.rend(), starts.rbegin(), 0);
    std::vector<int> places(all.size());
    for (int place = 0; place < std::ssize(all); ++place)
        places.begin()[starts[all.begin()[place]]++] = place;
    places.resize(cells);
    return places;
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
    if (neck == 0 || area <= 2L * area_above || region.hull().cells - area < 3 + area / 32)
        return std::nullopt;

    cv::Mat1f distances;
    cv::distanceTransform(region.mask(), distances, cv::DIST_L2, cv::DIST_MASK_3);
    cv::Mat1w depths;
    distances.convertTo(depths, CV_16U, depths_a_cell);
    const std::vector<int> places = deepest_first(depths);

    Basins basins(neck, depths_a_cell * std::max(1.8, 0.8 * std::sqrt(area_above / std::numbers::pi)));
    Parts parts{cv::Mat1i(depths.size())};
    int* const basin_at = parts.numbers[0];
    std::fill_n(basin_at, depths.total(), -1);
    const std::uint16_t* const depth_at = depths[0];
    const int pitch = depths.cols;
    for (const int place : places) {
        const std::array around{place - 1,         place + 1,         place - pitch,     place + pitch,
                                place - pitch - 1, place - pitch + 1, place + pitch - 1, place + pitch + 1};
        int own = -1;
        int steepest = 0;
        for (const int beside : around) {
            const int depth = basin_at[beside] < 0 ? 0 : depth_at[beside];
            own = depth > steepest ? basin_at[beside] : own;
            steepest = std::max(steepest, depth);
        }
        basin_at[place] = own < 0 ? basins.start(depth_at[place]) : own;
        for (const int beside : around) {
            if (basin_at[beside] >= 0 && basin_at[beside] != own)
                basins.meet(own, basin_at[beside], depth_at[place]);
        }
    }
    parts.count = basins.count();
    if (parts.count == 1) return std::nullopt;
    const std::vector<int> numbers = basins.numbers();
    for (const int place : places) basin_at[place] = numbers.begin()[basin_at[place]];
    return parts;
}

}  // namespace oresight
