#include "service/eject/policy.hpp"

namespace oresight::eject {

bool Policy::is_late(const Result& result, Clock::time_point now) const {
    const Publication& publication = result.publication.value();
    return now > publication.due || now - publication.exposure > max_age;
}

bool Policy::fires(const Result& result, Clock::time_point now) const {
    if (is_late(result, now)) return false;
    const Action action = result.fault() != nullptr ? on_fault
                          : result.suspect.empty()  ? Action::decide
                                                    : on_suspect;
    if (action != Action::decide) return action == Action::eject;
    if (result.decision() != Decision::mixed) return result.decision() == eject_on;
    if (on_mixed != Action::decide) return on_mixed == Action::eject;
    std::int64_t balance = 0;
    for (const Piece& piece : result.verdict()->listed_pieces()) {
        balance += std::int64_t{piece.area} * (piece.decision == eject_on ? 1 : -1);
    }
    return balance > 0;
}

}  // namespace oresight::eject
