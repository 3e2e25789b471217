#pragma once

#include "service/eject/handshake.hpp"
#include "service/outlets/status.hpp"
#include "service/shifts/calendar.hpp"
#include "service/store/archive.hpp"
#include "service/store/feed.hpp"

namespace oresight {

/// What the daemon offers its outlets. Lanes are numbered from 0, in the configuration's order. Any thread
/// may call it.
class DaemonView {
public:
    virtual ~DaemonView() = default;

    [[nodiscard]] virtual Feed& feed() = 0;
    [[nodiscard]] virtual const Path& state_folder() const = 0;
    [[nodiscard]] virtual const shifts::Plan& shift_plan() const = 0;
    [[nodiscard]] virtual Alarms& alarms() = 0;

    [[nodiscard]] virtual Status status() const = 0;
    [[nodiscard]] virtual LaneStatus lane_status(std::size_t lane) const = 0;
    /// One of the last few pairs, once there has been any.
    [[nodiscard]] virtual std::vector<KeptPair> preview(std::size_t lane) const = 0;
    /// Null where the lane has none.
    [[nodiscard]] virtual std::shared_ptr<const Archive> archive(std::size_t lane) const = 0;

    /// Only where the daemon has a Modbus port.
    [[nodiscard]] virtual eject::Handshake& handshake(std::size_t lane) = 0;
    /// `number` counts the lane's listed recipes from 1. False, with an alarm, where that one cannot be used.
    /// It touches no disk, and neither does `lane_status`.
    virtual bool select_recipe(std::size_t lane, std::size_t number) = 0;
    /// 0 means the configured one. False for one that the lane cannot take.
    virtual bool set_speed(std::size_t lane, std::uint16_t mm_s) = 0;
};

/// Takes results out of the daemon, from construction until destruction, on threads of its own. None can
/// delay a verdict or another outlet.
class Outlet {
public:
    virtual ~Outlet() = default;

    /// Where it is, for the log and for `STATUS`.
    [[nodiscard]] virtual std::string address() const = 0;
    /// Adds what only it knows.
    virtual void amend(Status& /*status*/) const {}
};

}  // namespace oresight
