#pragma once

#include <deque>
#include <vector>

#include "service/base/time.hpp"
#include "service/recipe/baseline.hpp"

namespace oresight::health {

/// From the lower to the upper quartile.
Range range_of(const std::vector<double>& readings);

/// One kind of reading of one camera: its recent median, and its baseline, which it learns if given none.
class Gauge {
public:
    static constexpr std::size_t window = 25;

    Gauge() = default;
    explicit Gauge(std::optional<Range> usual) : usual_(usual), is_learning_(!usual) {}

    void add(double reading, bool is_healthy, Clock::time_point time);

    /// Nothing until the window is full.
    [[nodiscard]] std::optional<double> now() const { return now_; }
    [[nodiscard]] std::optional<Range> usual() const { return usual_; }
    /// Both in words, once it has both.
    [[nodiscard]] std::string comparison(Reading reading) const;

private:
    struct Entry {
        double reading = 0;
        bool was_healthy = false;
    };

    void learn(double reading, Clock::time_point time);

    std::deque<Entry> recent_;
    std::optional<double> now_;
    std::optional<Range> usual_;
    bool is_learning_ = true;
    std::vector<double> learned_;
    Clock::time_point first_learned_;
    Clock::time_point last_learned_;
};

}  // namespace oresight::health
