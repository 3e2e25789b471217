#include "service/pipeline/frame_store.hpp"
#include "service/pieces/stream.hpp"

namespace oresight {
namespace {

constexpr std::size_t bytes_for_a_side = 128 * megabyte;
constexpr std::size_t huge_frame_bytes = 64 * megabyte;

Each<Side, Budget> for_each_side(Budget::Amount limit) {
    return {Budget(limit), Budget(limit)};
}

// With a time limit, frames had better wait here, where their age is known, than with their sender.
std::size_t most_waiting(const LaneSettings& settings) {
    return settings.time_limit ? 512 : static_cast<std::size_t>(settings.workers) + 2;
}

std::shared_ptr<Evidence> hold(const Payload& payload, const Budget& budget) {
    Reservation room = budget.try_reserve(payload.bytes.size());
    return room ? std::make_shared<Evidence>(payload, std::move(room)) : std::make_shared<Evidence>();
}

}  // namespace

FrameStore::FrameStore(const LaneSettings& settings, Engine& engine)
    : engine_(engine),
      pool_([&engine](std::size_t bytes) { return engine.allocate(bytes); }),
      waiting_(for_each_side({most_waiting(settings), bytes_for_a_side})),
      evidence_(for_each_side({256, bytes_for_a_side})),
      previews_(for_each_side({std::size_t{3} * most_strips_shown, 2 * max_payload_bytes})),
      huge_frames_({.frames = 4, .bytes = max_payload_bytes}) {}

HostMemory FrameStore::allocate(std::size_t bytes) {
    if (const int generation = engine_.generation(); pool_generation_.exchange(generation) != generation) {
        pool_.renew();
    }
    return pool_.take(bytes);
}

Reservation FrameStore::turn_for(std::size_t bytes) const {
    return bytes > huge_frame_bytes ? huge_frames_.reserve(bytes) : nullptr;
}

std::shared_ptr<Evidence> FrameStore::hold_as_evidence(const Payload& payload, Side side) const {
    return hold(payload, evidence_[side]);
}

std::shared_ptr<Evidence> FrameStore::hold_as_preview(const Payload& payload, Side side) const {
    return hold(payload, previews_[side]);
}

}  // namespace oresight
