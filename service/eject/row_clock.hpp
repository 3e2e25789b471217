#pragma once

#include <array>
#include <deque>
#include <optional>

#include "service/base/time.hpp"

namespace oresight::eject {

/// Tells when a line-scan camera took its rows, from when its strips came. The camera is steady and a strip
/// can only come late, so the earliest arrivals show the truth. It has no clock and no threads.
class RowClock {
public:
    struct Strip {
        std::uint64_t number = 0;
        int rows = 0;
        Clock::time_point arrival;
        /// The caller's name for it, which rises.
        std::uint64_t tag = 0;
        /// Its `arrival` is the time at which it was taken.
        bool is_stated = false;
    };
    /// The strips from that tag on were taken later than was thought, by so much.
    struct Correction {
        std::uint64_t from_tag = 0;
        Clock::duration by{};
    };
    /// A camera that runs freely keeps the first, and one that an encoder drives has the second.
    using ExpectedPeriods = std::array<Seconds, 2>;

    Correction add(const Strip& strip, ExpectedPeriods expected);
    /// For a change of the row period.
    void keep_only_latest() { keep_last(4); }

    /// When the last strip's last row was taken. This and the next need a strip.
    [[nodiscard]] Clock::time_point last_row() const { return time_of(samples_.back().row); }
    [[nodiscard]] Seconds period() const { return period_; }
    /// Whether the period rests on a second or more of strips.
    [[nodiscard]] bool is_settled() const;

private:
    struct Sample {
        /// Where the strip ends.
        std::int64_t row = 0;
        Clock::time_point time;
        std::uint64_t tag = 0;
    };
    /// The latest line with that period which no sample precedes.
    struct Fit {
        Seconds period;
        Sample anchor;
        Seconds mean_delay;
    };

    [[nodiscard]] Clock::time_point time_of(std::int64_t row) const;
    [[nodiscard]] Clock::duration delay_of(const Sample& sample) const {
        return sample.time - time_of(sample.row);
    }
    [[nodiscard]] std::optional<Sample> continuation(const Strip& strip) const;
    /// For so long, strips must come equally late.
    [[nodiscard]] Milliseconds proof_of_pause() const;
    [[nodiscard]] std::size_t samples_since_pause() const;
    [[nodiscard]] Fit fit_with(Seconds period) const;
    [[nodiscard]] Seconds measured_period() const;
    void keep_last(std::size_t count);
    void refit(ExpectedPeriods expected);

    std::deque<Sample> samples_;
    /// So many of the last are too late to be fitted.
    std::size_t held_up_ = 0;
    std::uint64_t last_number_ = 0;
    /// Of the first strip since the camera's last pause.
    std::uint64_t first_tag_ = 0;
    Sample anchor_;
    Seconds period_{};
};

}  // namespace oresight::eject
