#pragma once

#include "service/domain/frame.hpp"
#include "service/domain/link.hpp"

namespace oresight {

/// Where a source hands in its frames. Any thread may call it.
class Intake {
public:
    virtual ~Intake() = default;

    /// Waits until that side may hold `bytes` more, which is a sender's back-pressure. Keep the reservation
    /// in the frame's `fetch`. The wait is our own backlog, so it does not count against the `held_up` sides.
    [[nodiscard]] virtual Reservation admit(Side side, std::size_t bytes, Each<Side, bool> held_up) = 0;
    [[nodiscard]] virtual HostMemory allocate(std::size_t bytes) = 0;
    /// The frame will be part of exactly one result, unless it is a partner that came too late.
    virtual void submit(Frame frame) = 0;
};

/// An intake that pairs frames, for the sources that know more of what is still to come.
class PairingIntake : public Intake {
public:
    /// Meanwhile no frame times out, since its partner may be among those not yet handed in.
    [[nodiscard]] virtual Pause pause_timeouts() = 0;
    /// Says that this frame has begun to arrive. A partner that waits for it starts its timeout anew, and
    /// an older frame that it replaces becomes a fault.
    virtual void expect(const Frame& unfinished) = 0;
    /// Frames that wait for a worker or are being inspected.
    [[nodiscard]] virtual std::size_t backlog() const = 0;
};

/// Feeds an intake from its own threads, from construction until destruction.
class Source {
public:
    /// What only a source that holds the cameras itself knows.
    struct Report {
        Each<Side, std::optional<LinkStatus>> links;
        std::uint64_t late_partners = 0;
    };

    virtual ~Source() = default;
    [[nodiscard]] virtual Report report() const { return {}; }
    /// Throws `Error` where it has found that its settings can never work.
    virtual void require_fit() const {}
    /// Where frames come from, for the log and for `STATUS`.
    [[nodiscard]] virtual std::string description() const = 0;
};

}  // namespace oresight
