#pragma once

#include "service/daemon/config.hpp"
#include "service/eject/dry_run.hpp"

namespace oresight::tools {

/// Gives a recording's pieces the shots that a lane would, as if each verdict came at once.
class ReplayShots {
public:
    /// At a `frame_rate` of 0, an area camera's frames share no piece.
    ReplayShots(const LaneConfig& lane, double frame_rate);

    void plan(Result& result, eject::Exposure exposure);
    /// Returns the summary. Where `pulses_file` is given, it gets each opening of a valve, as CSV.
    std::string finish(const Path& pulses_file);

private:
    const Geometry geometry_;
    const Seconds frame_period_;
    std::vector<Periods> pulses_;
    eject::DryRun run_;
    /// Of the last frame. The first has 0.
    std::optional<Clock::time_point> time_;
    std::optional<std::uint64_t> last_number_;
    int strip_rows_ = 0;
};

}  // namespace oresight::tools
