#include "service/pipeline/speed_trial.hpp"

#include <algorithm>
#include <fstream>

#include "kernels/cpu/cpu_backend.hpp"
#include "service/base/statistics.hpp"
#include "service/base/time.hpp"
#include "service/domain/names.hpp"
#include "service/simulation/synthetic_camera.hpp"

namespace oresight {
namespace {

double median_ms_per_pair(Backend& backend) {
    constexpr Size size{1936, 1456};
    constexpr std::size_t bytes = size.pixels() * bytes_per_pixel;
    constexpr std::size_t rounds = 5;
    const auto model = std::make_shared<Model>(Model{SyntheticCamera::glowing_colours()});
    const SyntheticCamera camera(size, 1);
    // More than most caches hold, since a camera's frames are in none.
    std::vector<HostMemory> frames(12);
    for (std::size_t trigger = 0; trigger < frames.size(); ++trigger) {
        frames[trigger] = backend.allocate(bytes);
        camera.draw(trigger, Side::front, {frames[trigger].get(), bytes});
    }

    const auto inspector = backend.make_inspector();
    std::vector<double> times(rounds);
    for (double& time : times) {
        const auto start = Clock::now();
        for (std::size_t index = 0; index < frames.size(); ++index) {
            const ImageView frame{frames[index].get(), std::ptrdiff_t{size.width} * bytes_per_pixel, size};
            inspector->inspect({model, both_sides.at(index % 2), frame, Cores::idle});
        }
        time = 2000 * Seconds(Clock::now() - start).count() / static_cast<double>(frames.size());
    }
    return median_of(times);
}

}  // namespace

SpeedTrial race_against_cpu(Backend& device, const Path& cache) {
    const auto cpu = make_cpu_backend();
    const std::string rivals = fmt::format("{} {} {}", ORESIGHT_VERSION, cpu->device(), device.device());
    const Path memo =
        cache.empty() ? Path() : cache / fmt::format("speed-{:016x}", std::hash<std::string>()(rivals));
    SpeedTrial trial{.is_remembered = true};
    if (std::ifstream(memo) >> trial.cpu_ms >> trial.device_ms) return trial;
    trial = {median_ms_per_pair(*cpu), median_ms_per_pair(device)};
    std::ofstream(memo) << trial.cpu_ms << ' ' << trial.device_ms << '\n' << rivals << '\n';
    return trial;
}

}  // namespace oresight
