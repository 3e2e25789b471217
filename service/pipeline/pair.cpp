#include "service/pipeline/pair.hpp"

#include <algorithm>

#include "service/base/text.hpp"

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

Clock::time_point Pair::last_arrival() const {
    auto last = Clock::time_point::min();
    for (const auto& half : halves) last = half ? std::max(last, half->frame.arrival) : last;
    return last;
}

Result Pair::result() const {
    const std::string& id = any_half().frame.id;
    const SharedRecipe& recipe = treatment().recipe;
    if (auto chosen = most_telling_fault(*this)) return {id, std::move(*chosen)};

    const Size size = halves[Side::front]->finding->size;
    Each<Side, Measurement> measurements{};
    BackendKind backend = BackendKind::opencl;
    for (const Side side : sides_of(recipe->cameras)) {
        const Finding& finding = *halves[side]->finding;
        if (finding.size != size) {
            return {id,
                    Fault{FaultCode::wrong_size, fmt::format("the front frame is {}, and the back frame {}",
                                                             to_string(size), to_string(finding.size))}};
        }
        const auto& measured = std::get<Engine::Measured>(finding.outcome);
        measurements[side] = measured.measurement;
        if (measured.backend == BackendKind::cpu) backend = BackendKind::cpu;
    }
    Verdict verdict = recipe->judge(measurements[Side::front], measurements[Side::back]);
    verdict.backend = name_of(backend);
    return {id, std::move(verdict)};
}

}  // namespace oresight
