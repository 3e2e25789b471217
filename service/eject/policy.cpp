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
    return action == Action::decide ? result.decision() == eject_on : action == Action::eject;
}

}  // namespace oresight::eject
