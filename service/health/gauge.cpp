#include "service/health/gauge.hpp"

#include <algorithm>
#include "service/base/statistics.hpp"

namespace oresight::health {
namespace {

constexpr std::size_t fewest_learned = 32;
constexpr std::chrono::minutes learning_time(5);
// Past the first readings, a fast line learns no more than a slow one.
constexpr std::size_t learned_at_once = 256;
constexpr Milliseconds learning_period(500);

}  // namespace

Range range_of(const std::vector<double>& readings) {
    return {percentile_of(readings, 25), percentile_of(readings, 75)};
}

void Gauge::add(double reading, bool is_healthy, Clock::time_point time) {
    recent_.push_back({reading, is_healthy});
    if (recent_.size() > window) {
        // By now a fault that began with this reading would have raised its alarm.
        if (is_learning_ && is_healthy && recent_.front().was_healthy) learn(recent_.front().reading, time);
        recent_.pop_front();
    }
    if (recent_.size() < window) return;
    std::vector<double> values(window);
    std::ranges::transform(recent_, values.begin(), &Entry::reading);
    now_ = median_of(std::move(values));
}

std::string Gauge::comparison(Reading reading) const {
    return fmt::format("{} {:.3g}, usually {:.3g} to {:.3g}", name_of(reading), now_.value(),
                       usual_.value().low, usual_.value().high);
}

void Gauge::learn(double reading, Clock::time_point time) {
    if (learned_.size() >= learned_at_once && time - last_learned_ < learning_period) return;
    if (learned_.empty()) first_learned_ = time;
    last_learned_ = time;
    learned_.push_back(reading);
    if (learned_.size() < fewest_learned) return;
    usual_ = range_of(learned_);
    is_learning_ = time - first_learned_ < learning_time;
}

}  // namespace oresight::health
