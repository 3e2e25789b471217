#pragma once

#include <deque>
#include <utility>

#include "service/domain/geometry.hpp"
#include "service/simulation/synthetic_feed.hpp"
#include "service/simulation/valve_log.hpp"

namespace oresight {

/// A simulated sorter's mechanics, which no configuration of a daemon can change.
struct Mechanics {
    Geometry geometry;
    /// In pixels. The nozzles share it evenly.
    int width = 0;
    double distance_mm = 0;
    /// From a valve's command to its air.
    Clock::duration valve_delay{};
    /// What the air is meant for. The other bin then holds the waste.
    bool ejects_ore = false;
};

/// Lets pieces pass the nozzles, and counts where they land. It knows nothing but the valves' states. It has
/// no clock and no threads.
class Bins {
public:
    /// Air on this share of a piece's area takes it to the other bin.
    static constexpr double share_to_blow = 0.25;
    /// A piece is isolated where none of the other kind passes one of its nozzles within this time of it.
    static constexpr Milliseconds isolation{3};

    struct Count {
        std::uint64_t all = 0;
        std::uint64_t blown = 0;
    };
    struct Kind {
        Count isolated;
        Count crowded;

        [[nodiscard]] Count total() const {
            return {isolated.all + crowded.all, isolated.blown + crowded.blown};
        }
    };

    /// The belt's row 0 passes the camera at `start`.
    Bins(const Mechanics& mechanics, ValveLog& valves, Clock::time_point start);

    /// In their order on the belt, give or take a piece's length. The piece's rows count from `top`.
    void add(const SyntheticFeed::TruePiece& piece, std::int64_t top);
    /// Lands those that have passed the nozzles by then. Their neighbours must have been added.
    void land_until(Clock::time_point now);
    /// When the last piece will have landed.
    [[nodiscard]] Clock::time_point end() const { return end_; }

    [[nodiscard]] const Kind& ore() const { return ore_; }
    [[nodiscard]] const Kind& waste() const { return waste_; }
    /// The share of the ore that is in its bin, and of that bin which is ore. Not a number where there is
    /// none.
    [[nodiscard]] double recovery() const;
    [[nodiscard]] double purity() const;
    /// 99.9% of the isolated pieces that are to be blown were, and none of the others.
    [[nodiscard]] bool sorts_truly() const;

private:
    struct Flight {
        int left = 0;
        int right = 0;
        /// When a valve must be open for its air to meet the piece.
        Period passage;
        bool is_ore = false;
        bool is_isolated = true;
    };

    [[nodiscard]] int nozzle_at(double column) const;
    [[nodiscard]] bool is_blown(const Flight& flight) const;
    [[nodiscard]] std::uint64_t in_ore_bin(const Kind& kind) const;

    const Mechanics mechanics_;
    ValveLog& valves_;
    const Clock::time_point start_;
    std::deque<Flight> flights_;
    Clock::time_point end_;
    Clock::duration longest_{};
    Kind ore_;
    Kind waste_;
};

}  // namespace oresight
