#include "service/eject/policy.hpp"

namespace oresight::eject {
namespace {

Action action_on(const Policy& policy, const Result& result) {
    if (result.fault() != nullptr) return policy.on_fault;
    return result.suspect.empty() ? Action::decide : policy.on_suspect;
}

}  // namespace

bool Policy::is_late(const Result& result, Clock::time_point now) const {
    const Publication& publication = result.publication.value();
    return now > publication.due || now - publication.exposure > max_age;
}

bool Policy::ejects(const Result& result, Decision piece) const {
    const Action action = action_on(*this, result);
    return action == Action::decide ? piece == eject_on : action == Action::eject;
}

bool Policy::fires(const Result& result, Clock::time_point now) const {
    if (is_late(result, now)) return false;
    if (result.decision() != Decision::mixed || action_on(*this, result) != Action::decide) {
        return ejects(result, result.decision());
    }
    if (on_mixed != Action::decide) return on_mixed == Action::eject;
    std::int64_t balance = 0;
    for (const Piece& piece : result.verdict()->listed_pieces()) {
        balance += std::int64_t{piece.area} * (piece.decision == eject_on ? 1 : -1);
    }
    return balance > 0;
}

}  // namespace oresight::eject
