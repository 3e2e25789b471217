#pragma once

#include "service/sources/camera/camera_track.hpp"
#include "service/sources/camera/settings.hpp"

namespace oresight {

/// What a lane's cameras made of one trigger.
struct Captures {
    /// Counts from 1, with no gap.
    std::uint64_t number = 0;
    /// When the front camera took it, or would have.
    Clock::time_point time;
    /// Neither is set where only the counters show that it came.
    Each<Side, std::optional<Capture>> sides;
    /// The cameras' clocks were not known well enough to say that the two belong together.
    bool is_in_doubt = false;

    [[nodiscard]] bool is_pair() const { return sides[Side::front] && sides[Side::back] && !is_in_doubt; }
};

/// Finds the frames of each trigger. Two cameras' counters need not agree, since either may start late or
/// miss a trigger, so frames are matched by their times. It has no clock and no threads.
class TriggerMatcher {
public:
    struct Settings {
        RigSettings rig;
        bool is_line_scan = false;
        /// How long a frame waits for a camera that is connected, but sends nothing.
        Clock::duration patience{};
    };

    explicit TriggerMatcher(Settings settings);

    [[nodiscard]] CameraTrack& track(Side side) { return tracks_[side]; }
    [[nodiscard]] const CameraTrack& track(Side side) const { return tracks_[side]; }
    void add(Side side, Capture capture);

    /// No more frames will come, so none waits any longer.
    void finish() { is_finishing_ = true; }

    /// In their order.
    [[nodiscard]] std::optional<Captures> take(Clock::time_point now);
    /// When the last `take` that gave nothing would stop waiting.
    [[nodiscard]] Clock::time_point next_release() const { return next_release_; }
    /// Frames that came after their trigger had been given up.
    [[nodiscard]] std::uint64_t late_partners() const { return late_partners_; }

private:
    using Entry = CameraTrack::Entry;
    using Members = Each<Side, bool>;

    /// The cameras whose first frames make the next trigger.
    struct Choice {
        Members members;
        bool is_in_doubt = false;

        static Choice only(Side side) { return {{side == Side::front, side == Side::back}}; }
    };

    /// Of a pair that was matched: how far the back camera's clock was ahead of the front one's.
    struct Match {
        CameraTime front_reading;
        CameraTime difference;
    };

    [[nodiscard]] Clock::time_point time_of(Side side, const Entry& entry) const;
    [[nodiscard]] Clock::duration room_around(Side side) const;
    /// Up to each camera's first frame. Nothing where a clock is another than it was then.
    [[nodiscard]] std::optional<Each<Side, std::uint64_t>> counts_since_last_match() const;
    /// Nothing where that takes more frames.
    [[nodiscard]] std::optional<Clock::time_point> skew_is_sure_from(bool is_chained,
                                                                     Clock::duration room) const;
    void drop_late_partners();
    [[nodiscard]] std::optional<Choice> choose(Clock::time_point now);
    [[nodiscard]] std::optional<Choice> choose_among_both(Clock::time_point now);
    [[nodiscard]] std::optional<Clock::duration> skew_by_last_matches(Clock::duration mapped_skew,
                                                                      Clock::duration room);
    [[nodiscard]] bool waits_until(Clock::time_point end, Clock::time_point now);
    void note_match();

    const Settings settings_;
    Each<Side, CameraTrack> tracks_;
    std::uint64_t triggers_ = 0;
    std::optional<Clock::time_point> last_time_;
    /// The triggers since each camera's last frame.
    Each<Side, std::uint64_t> absences_{};
    /// Up to then, that camera's frames were waited for in vain.
    Each<Side, std::optional<Clock::time_point>> given_up_until_;
    std::deque<Match> matches_;
    Each<Side, std::shared_ptr<const CameraClock>> matched_clocks_;
    Each<Side, std::uint64_t> matched_counts_{};
    bool is_finishing_ = false;
    Clock::time_point next_release_ = Clock::time_point::max();
    std::uint64_t late_partners_ = 0;
};

}  // namespace oresight
