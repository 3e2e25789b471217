#include "tools/cli/replay_shots.hpp"

#include "service/pieces/stream.hpp"

namespace oresight::tools {

ReplayShots::ReplayShots(const LaneConfig& lane, double frame_rate)
    : geometry_(lane.geometry.value()),
      frame_period_(frame_rate > 0 ? 1 / frame_rate : 60),
      pulses_(static_cast<std::size_t>(lane.nozzles.value().count)),
      run_(geometry_, *lane.nozzles,
           [this](const eject::Pulse& pulse) { pulses_.begin()[pulse.nozzle].add(pulse.period); }) {}

void ReplayShots::plan(Result& result, eject::Exposure exposure) {
    // A few numbers that are missing took their time all the same.
    constexpr std::uint64_t most_missing = 1000;
    const auto number = strip_number(result.frame);
    const std::uint64_t step = number && last_number_ ? *number - *last_number_ : 1;
    last_number_ = number;
    if (result.verdict() != nullptr && exposure.is_of_stream) strip_rows_ = exposure.size.height;
    const Seconds period = exposure.is_of_stream ? strip_rows_ * geometry_.row_period() : frame_period_;
    const auto frames = static_cast<double>(step == 0 || step > most_missing ? 1 : step);
    time_ = time_ ? *time_ + to_ticks(frames * period) : Clock::time_point();
    exposure.stamp = {*time_};
    run_.add(result, exposure, *time_);
    std::ignore = run_.schedule().fates().take_settled();
}

std::string ReplayShots::finish(const Path& pulses_file) {
    run_.run_until(Clock::time_point::max());
    std::vector<eject::Pulse> pulses;
    for (std::size_t nozzle = 0; nozzle < pulses_.size(); ++nozzle) {
        for (const Period period : pulses_[nozzle].all()) {
            pulses.push_back({static_cast<int>(nozzle), period});
        }
    }
    if (!pulses_file.empty()) {
        std::ranges::stable_sort(pulses, {}, [](const eject::Pulse& pulse) { return pulse.period.start; });
        std::string table = "nozzle,open_us,for_us\n";
        for (const auto& [nozzle, period] : pulses) {
            table += fmt::format("{},{},{}\n", nozzle,
                                 std::chrono::round<Microseconds>(period.start.time_since_epoch()).count(),
                                 std::chrono::round<Microseconds>(period.length()).count());
        }
        write_file(pulses_file, table);
    }
    std::string summary = fmt::format("{} pulses of valves; pieces:", pulses.size());
    for (const ShotFate fate : all<ShotFate>) {
        const std::uint64_t count = run_.schedule().fates().counts()[fate];
        if (count > 0 || fate == ShotFate::fired) summary += fmt::format(" {} {},", count, name_of(fate));
    }
    summary.pop_back();
    if (run_.schedule().fates().counts()[ShotFate::late] > 0 && strip_rows_ > 0) {
        summary += fmt::format(
            "; a piece is known only once the strip with its end has come, and these have {} rows",
            strip_rows_);
    }
    return summary;
}

}  // namespace oresight::tools
