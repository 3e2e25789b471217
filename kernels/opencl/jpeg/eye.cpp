#include "kernels/opencl/jpeg/eye.hpp"

#include <fmt/core.h>

#include <cmath>

namespace oresight::opencl {
namespace {

constexpr int gains_a_unit = 16;
constexpr int window_side = 8;
constexpr int window_step = 3;
constexpr double adapting_sigma = 1.1;

constexpr int reach_of(double sigma) {
    return std::max(static_cast<int>(2.25 * sigma), 1);
}

std::vector<float> linear_light() {
    std::vector<float> light(256);
    std::ranges::generate(light, [level = 0]() mutable {
        const double share = level++ / 255.0;
        return static_cast<float>(
            255 * (share <= 0.04045 ? share / 12.92 : std::pow((share + 0.055) / 1.055, 2.4)));
    });
    return light;
}

std::vector<float> gains_of_cones() {
    constexpr std::size_t most_absorbed = 276;
    std::vector<float> gains(most_absorbed * gains_a_unit);
    std::ranges::generate(gains, [entry = 0]() mutable {
        const double light = std::max(entry++, 1) / double{gains_a_unit};
        double felt = light - 0.03837 * std::max(light - 43.017, 0.0);
        felt -= 0.22885 * std::max(felt - 94.686, 0.0);
        return static_cast<float>(8.8981 * (0.15678 + std::pow(felt, 0.38749)) / light);
    });
    return gains;
}

int windows_along(int pixels) {
    return divide_up(pixels - window_side, window_step) + 1;
}

}  // namespace

std::string Eye::definitions() {
    return fmt::format("-DGAINS_A_UNIT={} -DWINDOW_STEP={} -DADAPTING_REACH={}", gains_a_unit, window_step,
                       reach_of(adapting_sigma));
}

Eye::Eye(Launcher& launcher, Size picture)
    : launcher_(launcher),
      size_{std::max(picture.width, window_side), std::max(picture.height, window_side)},
      windows_{windows_along(size_.width), windows_along(size_.height)},
      linear_(launcher.upload(linear_light())),
      gains_(launcher.upload(gains_of_cones())),
      adapting_(blur_of({adapting_sigma, adapting_sigma, adapting_sigma})),
      for_edges_(blur_of({1.5, 0.586, 0.4})),
      for_texture_(blur_of({9.658 / window_step, 14.264 / window_step, 4.534 / window_step})),
      for_drift_(blur_of({4.6, 4.6, 4.6})),
      for_clusters_(blur_of({2.95, 2.95, 2.95})) {}

Eye::Blur Eye::blur_of(std::array<double, 3> sigmas) const {
    const int reach = reach_of(std::ranges::max(sigmas));
    std::vector<std::array<float, 4>> weights(static_cast<std::size_t>(reach) + 1);
    for (std::size_t channel = 0; channel < 4; ++channel) {
        const double sigma = sigmas.at(channel % sigmas.size());
        const auto bell = [sigma](int tap) { return std::exp(-tap * tap / (2 * sigma * sigma)); };
        double whole = 0;
        for (int tap = -reach_of(sigma); tap <= reach_of(sigma); ++tap) whole += bell(tap);
        for (int tap = 0; tap <= reach_of(sigma); ++tap) {
            weights.begin()[tap].at(channel) = static_cast<float>(bell(tap) / whole);
        }
    }
    return {launcher_.upload(weights), reach};
}

void Eye::apply(const Blur& blur, Size plane, const cl::Buffer& from, const cl::Buffer& to) {
    launcher_.run("blur", plane, from, cl_int2{{1, 0}}, blur.weights, blur.reach, half_blurred_);
    launcher_.run("blur", plane, half_blurred_, cl_int2{{0, 1}}, blur.weights, blur.reach, to);
}

void Eye::see(const cl::Buffer& seen) {
    launcher_.run("blur", size_, light_, cl_int2{{1, 0}}, adapting_.weights, adapting_.reach, half_blurred_);
    launcher_.run("see", size_, light_, half_blurred_, adapting_.weights, gains_, seen);
}

// It leaves the error in the light's plane.
void Eye::find_texture(const cl::Buffer& seen) {
    launcher_.run("compare", size_, original_, seen, light_);
    launcher_.run("find_texture", size_, original_, seen, light_, half_blurred_);
    launcher_.run("pool_texture", windows_, as_int2(size_), half_blurred_, texture_);
    apply(for_texture_, windows_, texture_, texture_);
}

void Eye::take_as_original() {
    see(original_);
    find_texture(original_);
}

void Eye::compare_with_original(Size blocks, const cl::Buffer& distances) {
    see(seen_);
    find_texture(seen_);
    const cl::Buffer& error = light_;
    const cl::Buffer& smooth_error = seen_;
    apply(for_edges_, size_, error, smooth_error);
    launcher_.run("weigh_windows", windows_, as_int2(size_), error, smooth_error, fine_error_, mean_error_);
    apply(for_drift_, windows_, mean_error_, widely_blurred_);
    launcher_.run("sum_errors", windows_, fine_error_, mean_error_, widely_blurred_, texture_, distances_);
    apply(for_clusters_, windows_, distances_, widely_blurred_);
    launcher_.run("judge_blocks", blocks, as_int2(windows_), distances_, widely_blurred_, distances);
}

}  // namespace oresight::opencl
