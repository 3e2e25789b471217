#pragma once

#include <map>
#include <mutex>

#include "service/simulation/synthetic_feed.hpp"
#include "service/simulation/valve_log.hpp"
#include "tests/system/line.hpp"

namespace oresight::test {

/// Synthetic feed that passes one lane's cameras in a loop, and waits for nobody. It knows each frame's
/// pieces from a replay, and afterwards accounts for all that have passed.
class Belt {
public:
    /// A stream's loop of so many strips of 32 rows ends between two rows of pieces.
    static constexpr std::uint64_t loop = 55;

    Belt(const SyntheticFeed::Settings& feed, const Path& recipe, Clock::duration period);

    [[nodiscard]] Size size() const { return size_; }
    [[nodiscard]] std::string_view pixels(std::uint64_t trigger, Side side) const {
        return frames_[trigger % loop].pixels[side];
    }
    /// Any thread may call it.
    void note_trigger(std::uint64_t trigger);
    /// Triggers are steady.
    void note_first_trigger_at(Clock::time_point time) { origin_ = time - period_; }
    /// With stated times, and across the daemon's restarts.
    void send_to(const std::string& address, const std::stop_token& stop);

    /// Takes the lane's results from `export --fates`, in order.
    void account(const Json& result, const std::vector<Periods>& valves);
    /// A trigger without a verdict must have a fault, or have come around one of the `kills`.
    void close_accounts(std::span<const WallTime> kills);
    /// Pieces by what became of them.
    [[nodiscard]] const std::map<std::string, std::uint64_t>& accounts() const { return accounts_; }

private:
    struct Frame {
        Each<Side, std::string> pixels;
        Json pieces;
    };

    [[nodiscard]] std::uint64_t trigger_of(const Json& result, const Json& seen) const;
    [[nodiscard]] bool follows_a_break(std::uint64_t trigger) const;
    void account_for_shot(const Json& piece, const Json& result, Clock::time_point exposure,
                          const std::vector<Periods>& valves);
    [[nodiscard]] Clock::time_point time_of(std::uint64_t trigger) const {
        return origin_ + period_ * static_cast<std::int64_t>(trigger);
    }
    [[nodiscard]] Clock::time_point steady(WallTime time) const { return start_ + (time - wall_start_); }

    const Size size_;
    const bool is_stream_;
    const Clock::duration period_;
    const Clock::time_point start_ = Clock::now();
    const WallTime wall_start_ = wall_now();
    std::vector<Frame> frames_;

    std::mutex mutex_;
    /// Whether each has a verdict.
    std::map<std::uint64_t, bool> triggers_;

    /// The time of trigger 0.
    Clock::time_point origin_;
    bool was_sent_ = false;
    std::uint64_t faults_ = 0;
    /// The times of results whose shots have no fate.
    std::vector<Clock::time_point> unsettled_;
    std::map<std::string, std::uint64_t> accounts_;
};

}  // namespace oresight::test
