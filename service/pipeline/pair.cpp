#include "service/pipeline/pair.hpp"

#include <algorithm>

namespace oresight {
namespace {

bool is_about_pairing(const Fault& fault) {
    return fault.code == FaultCode::missing_front || fault.code == FaultCode::missing_back;
}

/// What is wrong with a frame says more than that its partner is missing.
std::optional<Fault> most_telling_fault(const Pair& pair) {
    std::optional<Fault> chosen = pair.fault;
    for (const auto& half : pair.halves) {
        const Fault* own = half ? std::get_if<Fault>(&half->finding->outcome) : nullptr;
        if (own != nullptr && (!chosen || is_about_pairing(*chosen))) chosen = *own;
    }
    return chosen;
}

}  // namespace

bool Pair::is_stale() const {
    return std::ranges::any_of(halves, [](const auto& half) { return half && half->frame.is_stale; }) ||
           // One camera alone may well give the same black picture again.
           std::ranges::all_of(halves, [](const auto& half) { return !half || half->frame.is_repeat; });
}

bool Pair::is_inspected() const {
    return std::ranges::all_of(halves, [](const auto& half) { return !half || half->finding; });
}

Clock::time_point Pair::exposure() const {
    auto first = Clock::time_point::max();
    for (const auto& half : halves) first = half ? std::min(first, half->frame.exposure) : first;
    return first;
}

Timestamp Pair::stamp() const {
    Timestamp best{Clock::time_point::max()};
    for (const auto& half : halves) {
        if (!half) continue;
        best = std::ranges::min(best, half->frame.stamp.value_or(Timestamp{half->frame.exposure}), {},
                                [](Timestamp one) { return std::pair(!one.is_stated, one.time); });
    }
    return best;
}

Clock::time_point Pair::last_arrival() const {
    auto last = Clock::time_point::min();
    for (const auto& half : halves) last = half ? std::max(last, half->frame.arrival) : last;
    return last;
}

std::optional<Fault> Pair::obstacle() const {
    if (auto chosen = most_telling_fault(*this)) return chosen;
    const Size front = halves[Side::front]->finding->size;
    const Size back = halves[Side::back] ? halves[Side::back]->finding->size : front;
    if (front == back) return std::nullopt;
    return Fault{FaultCode::wrong_size, on_unequal_sides(front, back)};
}

const Inspected& Pair::inspected(Side side) const {
    static const Inspected nothing;
    return halves[side] ? std::get<Engine::Measured>(halves[side]->finding->outcome).inspected : nothing;
}

std::string Pair::backend() const {
    const bool used_cpu = std::ranges::any_of(halves, [](const SharedHalf& half) {
        return half && std::get<Engine::Measured>(half->finding->outcome).backend == BackendKind::cpu;
    });
    return std::string(name_of(used_cpu ? BackendKind::cpu : BackendKind::opencl));
}

Result Pair::result() const {
    const std::string& id = any_half().frame.id;
    if (auto cause = obstacle()) return {id, std::move(*cause)};
    try {
        Verdict verdict = judge_frame(*treatment().recipe, any_half().finding->size, inspected(Side::front),
                                      inspected(Side::back));
        verdict.backend = backend();
        return {id, std::move(verdict)};
    } catch (const std::exception& error) {
        return {id, fault_from(error)};
    }
}

Judged judged_alone(Pair pair) {
    Result result = pair.result();
    return {std::move(pair), std::move(result)};
}

}  // namespace oresight
