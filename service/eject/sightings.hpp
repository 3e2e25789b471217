#pragma once

#include <functional>

#include "service/base/statistics.hpp"
#include "service/eject/plan.hpp"

namespace oresight::eject {

/// A piece in one of an area camera's frames. Its time at the nozzles is the same in each frame that shows
/// it.
struct Sighting {
    PieceId piece;
    int left = 0;
    int right = 0;
    /// When what was seen of it passes the nozzles.
    Period passage;
    /// The frame's first row cuts off its tail, or the last its head.
    bool is_entering = false;
    bool is_leaving = false;
    std::uint32_t area = 0;
    bool is_ejected = false;
    /// It is counted in the next frame, which will show more of it.
    bool is_deferred = false;
    /// A later frame is to plan its shot anew: this one lacks its tail, or may not fire.
    bool is_provisional = false;

    /// Adds an earlier sighting of its head. The larger of the two parts decides.
    void join(const Sighting& head) {
        left = std::min(left, head.left);
        right = std::max(right, head.right);
        passage.start = std::min(passage.start, head.passage.start);
        if (head.area > area) std::tie(area, is_ejected) = std::pair(head.area, head.is_ejected);
    }
};

/// Finds the pieces of one frame again in the next. It has no clock and no threads.
class Sightings {
public:
    /// For each new one, the last frame's sighting of the same piece, or null. Frames' times may be wrong by
    /// `slack`.
    [[nodiscard]] std::vector<const Sighting*> earlier_of(std::span<const Sighting> news,
                                                          Clock::duration slack) const;
    /// Those that were left for a frame with that view. It plans for whatever they have turned out to be.
    [[nodiscard]] std::vector<PieceId> deferred_to(Period view) const;
    /// Follows a change of speed, which has moved each passage so.
    void retime(const std::function<Period(Period)>& move);
    /// `view` is when all that the frame shows passes the nozzles.
    void remember(std::vector<Sighting> sightings, Period view);

    /// By how much that frame's time may be wrong against the last one's. Steady frames leave little doubt.
    [[nodiscard]] Clock::duration slack_for(Period view, bool is_stated) const;
    /// What the next frame will show, where frames have come steadily and `view` follows them so.
    [[nodiscard]] std::optional<Period> view_after(Period view) const;

private:
    /// By the start of their passage.
    std::vector<Sighting> last_;
    Clock::duration longest_{};
    std::optional<Period> last_view_;
    Recent<Clock::duration> steps_{5};
};

}  // namespace oresight::eject
