#pragma once

#include <atomic>

#include "service/base/budget.hpp"
#include "service/base/guarded.hpp"
#include "service/domain/evidence.hpp"
#include "service/pieces/seam_joiner.hpp"
#include "service/pipeline/engine.hpp"
#include "service/pipeline/lane_settings.hpp"

namespace oresight {

/// One lane's frame buffers, and the bounds on what it holds for each purpose. Any thread may call it.
class FrameStore {
public:
    FrameStore(const LaneSettings& settings, Engine& engine);

    [[nodiscard]] HostMemory allocate(std::size_t bytes);
    /// For the frames that wait for inspection.
    [[nodiscard]] const Budget& waiting(Side side) const { return waiting_[side]; }
    /// Waits where `bytes` are so many that all workers together would need gigabytes. Otherwise it is empty.
    [[nodiscard]] Reservation turn_for(std::size_t bytes) const;

    [[nodiscard]] std::shared_ptr<Evidence> hold_as_evidence(const Payload& payload, Side side) const;
    [[nodiscard]] std::shared_ptr<Evidence> hold_as_preview(const Payload& payload, Side side) const;
    /// Keeps the end of that camera's newest strip, and returns that of the one before.
    [[nodiscard]] SharedRows exchange_last_rows(Side side, SharedRows rows) {
        return last_rows_[side].exchange(std::move(rows));
    }

private:
    Engine& engine_;
    BufferPool pool_;
    std::atomic<int> pool_generation_ = 0;
    const Each<Side, Budget> waiting_;
    const Each<Side, Budget> evidence_;
    const Each<Side, Budget> previews_;
    const Budget huge_frames_;
    Each<Side, Guarded<SharedRows>> last_rows_;
};

}  // namespace oresight
