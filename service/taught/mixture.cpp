#include "service/taught/mixture.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <opencv2/core.hpp>

namespace oresight {
namespace {

// Clusters are Student's t, since a bell curve's tails make every rare shade impossible.
constexpr float freedom = 8;
constexpr float power = (freedom + 4) / 2;

/// Keeps the lesser of each point's rarity so far and under this cluster. A cost is `power` times its
/// logarithm.
void lower_rarities(const Cluster& cluster, const std::array<std::vector<float>, 4>& axes, float* rarity) {
    const cv::Matx44f covariance(cluster.covariance.data());
    const cv::Matx44f inverse = covariance.inv(cv::DECOMP_CHOLESKY) * (1 / freedom);
    const double volume = 4 * std::numbers::pi * std::numbers::pi * std::sqrt(cv::determinant(covariance));
    const auto least = static_cast<float>(std::pow(volume / cluster.weight, 1 / power));
    for (const float first : axes[0]) {
        for (const float second : axes[1]) {
            for (const float third : axes[2]) {
                const cv::Vec4f offset =
                    cv::Vec4f(first, second, third, 0) - cv::Vec4f(cluster.centre.data());
                const cv::Vec4f slope = inverse * offset;
                const float start = 1 + offset.dot(slope);
                for (const float last : axes[3]) {
                    *rarity =
                        std::min(*rarity, least * (start + last * (2 * slope[3] + last * inverse(3, 3))));
                    ++rarity;
                }
            }
        }
    }
}

}  // namespace

bool is_sound(const Cluster& cluster) {
    const cv::Matx44f covariance(cluster.covariance.data());
    bool has_inverse = false;
    std::ignore = covariance.inv(cv::DECOMP_CHOLESKY, &has_inverse);
    return cluster.weight > 0 && has_inverse && covariance == covariance.t();
}

std::vector<std::uint8_t> costs_on_grid(const Mixture& mixture,
                                        const std::array<std::vector<float>, 4>& axes) {
    cv::Mat1f rarities(1, static_cast<int>(axes[0].size() * axes[1].size() * axes[2].size() * axes[3].size()),
                       1e6F);
    for (const Cluster& cluster : mixture) lower_rarities(cluster, axes, rarities[0]);
    cv::log(rarities, rarities);
    std::vector<std::uint8_t> costs;
    rarities.convertTo(costs, CV_8U, power * costs_a_nat);
    return costs;
}

}  // namespace oresight
