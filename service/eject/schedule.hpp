#pragma once

#include <deque>

#include "service/domain/geometry.hpp"
#include "service/eject/fate_book.hpp"
#include "service/eject/nozzle_settings.hpp"

namespace oresight::eject {

/// The shots on their way to a bank's valves. Each stays open to change until it is due, since a neighbour, a
/// new speed or a truer row clock may come after it. It has no clock and no threads.
class Schedule {
public:
    Schedule(const Geometry& geometry, NozzleSettings settings);

    void add(const Plan& plan, Clock::time_point now);
    /// What lies on a belt comes sooner or later from now on. What falls is not affected.
    void set_speed(double speed_m_s, Clock::time_point now);

    /// When the first shot opens.
    [[nodiscard]] std::optional<Clock::time_point> next_due() const;
    /// The pulses of the shots that open by `until`. Those of one valve may overlap.
    [[nodiscard]] std::vector<Pulse> release(Clock::time_point now, Clock::time_point until);
    /// The device got the last release at the time `delivered`.
    void confirm(Clock::time_point now, Clock::time_point delivered);
    /// For all shots that have not been confirmed and begun.
    void abandon(ShotFate fate, Clock::time_point now);

    [[nodiscard]] FateBook& fates() { return fates_; }
    /// How often each valve was told to open.
    [[nodiscard]] const std::vector<std::uint64_t>& firings() const { return firings_; }

private:
    struct Released {
        PieceId piece;
        /// The first of its pulses.
        Period pulse;
        bool is_confirmed = false;
    };

    template <typename Move>
    void retime(Move move);
    void call_off(std::vector<PieceId> pieces);
    void forget_neighbours_until(Clock::time_point now);
    void settle(const Target& shot, ShotFate fate);
    [[nodiscard]] std::optional<Target> split_off_rest(Target& shot) const;
    void fire(Target shot, Clock::time_point now, std::vector<Pulse>& pulses);
    [[nodiscard]] Period clear_of_neighbours(int nozzle, Period period) const;
    [[nodiscard]] bool is_within_duty(const Periods& past, Period period) const;

    const Motion motion_;
    const NozzleSettings settings_;
    double speed_m_s_;
    /// Both by their start.
    std::deque<Target> shots_;
    std::deque<Target> neighbours_;
    std::vector<Released> released_;
    /// Each valve's pulses of the last second.
    std::vector<Periods> pulses_;
    std::vector<std::uint64_t> firings_;
    FateBook fates_;
};

}  // namespace oresight::eject
