#include "service/teach/likeness.hpp"

#include <algorithm>
#include <numeric>
#include <opencv2/core.hpp>
#include <ranges>

namespace oresight::teach {
namespace {

/// A row for each piece, with the front's traits in units of their spread.
cv::Mat1f points_of(std::span<const Traits> pieces) {
    // Materials differ by their surface far more often than by their size and shape.
    constexpr double weight_of_outline = 0.4;
    constexpr double farthest = 4;
    const auto infos = describe_traits(1);
    cv::Mat1f points(static_cast<int>(pieces.size()), static_cast<int>(infos.size()));
    for (int row = 0; row < points.rows; ++row) {
        std::copy_n(pieces.begin()[row].begin(), points.cols, points[row]);
    }
    for (std::size_t trait = 0; trait < infos.size(); ++trait) {
        cv::Mat1f column = points.col(static_cast<int>(trait));
        cv::Scalar mean;
        cv::Scalar spread;
        cv::meanStdDev(column, mean, spread);
        const cv::Mat scaled = (column - mean[0]) / std::max({spread[0], double{infos[trait].grain}, 1e-6});
        cv::Mat(cv::min(cv::max(scaled, -farthest), farthest) *
                (trait < outline_traits ? weight_of_outline : 1))
            .copyTo(column);
    }
    return points;
}

}  // namespace

std::vector<std::vector<std::size_t>> group_by_likeness(std::span<const Traits> pieces, int count) {
    const cv::Mat1f points = points_of(pieces);
    count = std::min(count, points.rows);
    std::vector<int> group_of;
    cv::Mat1f centres;
    cv::setRNGSeed(1);
    cv::kmeans(points, count, group_of, {cv::TermCriteria::COUNT, 30, 0}, 4, cv::KMEANS_PP_CENTERS, centres);

    std::vector<int> order(static_cast<std::size_t>(count));
    std::iota(order.begin(), order.end(), 0);
    for (auto next = order.begin() + 1; next < order.end(); ++next) {
        const auto distance = [&](int group) { return cv::norm(centres.row(group), centres.row(next[-1])); };
        std::iter_swap(next, std::ranges::min_element(next, order.end(), {}, distance));
    }
    std::vector<std::vector<std::size_t>> groups;
    for (const int group : order) {
        std::vector<std::pair<double, std::size_t>> members;
        for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
            if (group_of[piece] == group) {
                members.emplace_back(cv::norm(points.row(static_cast<int>(piece)), centres.row(group)),
                                     piece);
            }
        }
        std::ranges::sort(members);
        const auto places = std::views::values(members);
        if (!members.empty()) groups.emplace_back(places.begin(), places.end());
    }
    return groups;
}

}  // namespace oresight::teach
