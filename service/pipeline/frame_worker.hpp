#pragma once

#include "service/pipeline/frame_store.hpp"
#include "service/pipeline/job_queue.hpp"

namespace oresight {

/// Reads, decodes and inspects a lane's frames, one at a time. One thread uses it.
class FrameWorker {
public:
    FrameWorker(const LaneSettings& settings, Engine& engine, FrameStore& store)
        : settings_(settings), store_(store), engine_(engine) {}

    /// Whatever goes wrong is a fault in the finding.
    Finding inspect(const Job& job, Cores cores);
    /// What can wait until that finding has been handed on. It lets go of the frame.
    void follow_up(const Half& half);

private:
    const LaneSettings& settings_;
    FrameStore& store_;
    Engine::Worker engine_;

    // Of the frame in hand.
    Picture picture_;
    Reservation turn_;
    std::optional<Measurement> measured_;
    std::array<std::shared_ptr<Evidence>, 2> held_;
};

}  // namespace oresight
