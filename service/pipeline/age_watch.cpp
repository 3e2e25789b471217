#include "service/pipeline/age_watch.hpp"

namespace oresight {

void AgeWatch::note(const Result& result, Clock::time_point now) {
    constexpr int in_a_row = 10;

    if (const Fault* fault = result.fault()) {
        if (fault->code != FaultCode::overloaded) return;
        return overload_alarm_.raise(
            "frames come faster than they can be inspected, so old ones are shed and their stones go "
            "unsorted; lower the rate, or send raw pixels",
            now);
    }
    overload_alarm_.end_if_old(now);
    const Publication& publication = result.publication.value();
    const bool was_late = late_.is_on();
    if (late_.note(publication.late, in_a_row, in_a_row) == was_late) return;
    if (was_late) return late_alarm_.clear();
    late_alarm_.raise(
        fmt::format("verdicts are {} ms old when they are ready, so none ejects; check deadline_ms and "
                    "max_age_ms, the load, and the clock of whatever dates the frames",
                    std::chrono::floor<Milliseconds>(now - publication.exposure).count()));
}

}  // namespace oresight
