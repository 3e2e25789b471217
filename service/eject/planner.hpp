#pragma once

#include "service/domain/frame.hpp"
#include "service/domain/geometry.hpp"
#include "service/eject/nozzle_settings.hpp"
#include "service/eject/sightings.hpp"

namespace oresight::eject {

/// The frames behind a result.
struct Exposure {
    /// Empty where they could not be read.
    Size size;
    Timestamp stamp;
    bool is_of_stream = false;
    /// Of a strip that has joined its stream.
    std::optional<std::uint64_t> strip;
    /// Its pieces may be anywhere by now.
    bool is_late = false;
    /// It is from some earlier time, and may come between live frames.
    bool is_stale = false;
};

/// Turns a lane's results, in their order, into shots. It has no clock and no threads.
class Planner {
public:
    Planner(const Geometry& geometry, NozzleSettings settings);

    /// Also gives the result's pieces their `shot`, and marks those that another frame counts.
    Plan plan(Result& result, const Exposure& exposure, double speed_m_s);

    /// The rows a second that a stream really has, where the geometry and the speed cannot explain them.
    [[nodiscard]] std::optional<double> unexpected_row_rate() const;

private:
    /// Places one frame's pixels at the nozzles.
    class Aim;

    [[nodiscard]] RowClock::ExpectedPeriods expected_periods() const;
    [[nodiscard]] Clock::time_point time_of_last_row(const Result& result, const Exposure& exposure,
                                                     Plan& plan);
    void plan_fault(const Result& result, const Exposure& exposure, Plan& plan) const;
    /// For pieces that no other frame shows.
    void plan_each(const Result& result, std::span<Piece> pieces, const Aim& aim, Plan& plan) const;
    /// Returns by how much the last frame's sightings may now be wrong.
    [[nodiscard]] Clock::duration follow_speed(Clock::time_point frame_time);
    void plan_frame(const Result& result, std::span<Piece> pieces, const Aim& aim, const Exposure& exposure,
                    Plan& plan);
    void plan_piece(const Result& result, Piece& piece, const Sighting& whole, const Aim& aim,
                    Plan& plan) const;

    const Geometry stated_;
    const NozzleSettings settings_;
    /// With the speed of the moment.
    Geometry geometry_;
    /// At which the row clock's strips were taken.
    double clocked_speed_m_s_;
    std::uint64_t plans_ = 0;
    Size last_size_;
    RowClock rows_;
    Sightings sightings_;
    /// Its time, and the speed then.
    std::pair<Clock::time_point, double> last_frame_;
};

/// The least `distance_mm` at which any shot can be on time, for a piece that is known `rows` after its head
/// was seen. They are negative where a frame shows it that far ahead of its last row.
double least_distance_mm(const Geometry& geometry, const NozzleSettings& settings, int rows);

}  // namespace oresight::eject
