#pragma once

#include "service/base/json.hpp"
#include "service/domain/alarms.hpp"
#include "service/domain/fate.hpp"
#include "service/domain/geometry.hpp"
#include "service/domain/link.hpp"
#include "service/domain/tally.hpp"
#include "service/health/monitor.hpp"

namespace oresight {

/// The obstacle of a lane that has been at one frame for far too long.
inline constexpr std::string_view stuck = "stuck";

struct NozzleStatus {
    bool is_connected = false;
    double speed_m_s = 0;
    Each<ShotFate, std::uint64_t> pieces{};
    /// Of each valve, across restarts.
    std::vector<std::uint64_t> firings;
    std::uint64_t resends = 0;
    Microseconds round_trip{};
};

struct LaneStatus {
    std::string name;
    std::string source;
    SharedRecipe recipe;
    /// Among those that a PLC may select, from 1; or 0.
    std::size_t recipe_number = 0;
    std::optional<Geometry> geometry;
    /// Of the last frame that could be inspected.
    std::optional<Size> frame_size;

    /// Why its verdicts cannot be relied on now. Empty where it is ready.
    std::string_view obstacle;
    /// Of its own, or of the whole daemon.
    bool has_alarm = false;
    Tally tally;
    std::uint64_t late_partners = 0;
    std::uint64_t skipped_triggers = 0;
    std::uint64_t backlog = 0;
    std::optional<std::uint64_t> archive_saved;
    std::optional<std::uint64_t> archive_dropped;
    std::optional<std::uint64_t> plc_missed;
    std::optional<std::uint64_t> plc_late;
    std::optional<NozzleStatus> nozzles;
    Each<Side, Each<Reading, health::Monitor::Dial>> cameras;
    /// Of the cameras that the lane holds itself.
    Each<Side, std::optional<LinkStatus>> links;

    /// Now, or under an earlier recipe.
    [[nodiscard]] bool has_pieces() const {
        return recipe->pieces || tally.pieces[Decision::accept] + tally.pieces[Decision::reject] > 0;
    }
};

/// One of a lane's plain numbers, which JSON and the metrics both give under this name.
struct LaneFigure {
    const char* name;
    const char* meaning;
    std::optional<std::uint64_t> (*of)(const LaneStatus&);
    bool is_counter = true;
};
std::span<const LaneFigure> lane_figures();

struct Status {
    struct Broker {
        bool is_connected = false;
        /// It has confirmed all results up to this one.
        Seq seq = 0;
    };

    bool is_stopping = false;
    std::chrono::seconds uptime{};
    std::string backend;
    std::string device;
    Seq seq = 0;
    std::optional<std::uintmax_t> free_bytes;
    std::vector<Alarm> alarms;
    std::vector<LaneStatus> lanes;
    /// Each outlet's key in the configuration, and its address.
    std::vector<std::pair<std::string, std::string>> outlets;
    std::optional<Broker> broker;
};

/// The reply to `STATUS`.
Json to_json(const Status& status);
/// One line for people, such as systemd's status text.
std::string to_summary(const Status& status);

}  // namespace oresight
