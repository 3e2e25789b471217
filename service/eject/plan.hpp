#pragma once

#include "service/base/periods.hpp"
#include "service/domain/fate.hpp"
#include "service/eject/row_clock.hpp"

namespace oresight::eject {

struct PieceId {
    std::uint64_t plan = 0;
    /// Its place in its result.
    std::size_t index = 0;

    friend auto operator<=>(PieceId, PieceId) = default;
};

/// The valves whose air meets a piece, and when they must be open for that.
struct Target {
    PieceId piece;
    int first_nozzle = 0;
    int last_nozzle = 0;
    Period period;
    /// It is the rest of a shot that has its fate already.
    bool is_settled = false;
};

/// What one result asks of the nozzles.
struct Plan {
    /// Counts a lane's plans from 1.
    std::uint64_t number = 0;
    Seq seq = 0;
    /// Its times hold at this speed.
    double speed_m_s = 0;
    /// For each piece. Those of the `shots` are still open.
    std::vector<ShotFate> fates;
    std::vector<Target> shots;
    /// The pieces that no air may meet.
    std::vector<Target> neighbours;
    /// Earlier sightings of its pieces, whose shots are called off.
    std::vector<PieceId> replaced;
    /// For earlier plans, by their numbers.
    RowClock::Correction correction;
};

struct Pulse {
    int nozzle = 0;
    Period period;

    friend bool operator==(Pulse, Pulse) = default;
};

}  // namespace oresight::eject
