#include "kernels/opencl/jpeg/search.hpp"

#include <cmath>

#include "kernels/opencl/jpeg/eye.hpp"

namespace oresight::opencl {
namespace {

using Floats = JpegBlocks::Channels<float>;
/// An error's squared distance is the sum of three parts: in brightness and red against green, in blue, and
/// in the windows' means. Each is the product of a number for its block and one for its frequency.
using BlockWeights = std::array<Floats, 3>;

/// For each frequency: the eye's answer to that wave in one block, summed over all windows that touch it.
std::array<Floats, JpegBlocks::frequencies> frequency_weights() {
    // clang-format off
    constexpr std::array<float, JpegBlocks::frequencies> in_brightness{
    43, 70, 91, 79, 63, 43, 31, 27,
    70, 59, 58, 51, 43, 32, 25, 22,
    91, 58, 45, 38, 33, 25, 21, 19,
    79, 51, 38, 34, 33, 25, 21, 21,
    63, 43, 33, 33, 33, 26, 22, 22,
    43, 32, 25, 25, 26, 20, 16, 16,
    31, 25, 21, 21, 22, 16, 13, 12,
    27, 22, 19, 21, 22, 16, 12, 10};
    // clang-format on
    constexpr std::array<float, JpegBlocks::side> in_means{79, 28, 12, 9, 8, 7, 6, 5};
    std::array<Floats, JpegBlocks::frequencies> weights{};
    for (std::size_t frequency = 0; frequency < weights.size(); ++frequency) {
        weights.at(frequency) = {
            in_brightness.at(frequency) / 1000, frequency == 0 ? 0.033F : 0.065F,
            in_means.at(frequency % in_means.size()) * in_means.at(frequency / in_means.size()) / 1e6F};
    }
    return weights;
}

BlockWeights mean_of(std::span<const BlockWeights> blocks) {
    BlockWeights mean{};
    for (const BlockWeights& block : blocks) {
        for (std::size_t part = 0; part < mean.size(); ++part) {
            for (std::size_t channel = 0; channel < JpegBlocks::channels; ++channel) {
                mean.at(part).at(channel) += block.at(part).at(channel) / static_cast<float>(blocks.size());
            }
        }
    }
    return mean;
}

/// First it finds the coarsest steps with which plain rounding looks near enough. That holds only at the
/// picture's most telling place, so each other block then drops levels, by a price on bits that is set from
/// how it looks.
class Search {
public:
    Search(cl::Program program, const ImageView& picture, float distance)
        : launcher_(std::move(program)),
          jpeg_{picture.size},
          eye_(launcher_, picture.size),
          allowed_(distance) {
        const cl::Buffer pixels = launcher_.upload(picture.bytes());
        launcher_.run("transform", blocks_, as_int2(picture.size), pixels, as_int2(eye_.size()),
                      eye_.linear(), coefficients_, eye_.light());
        eye_.take_as_original();
        const cl::Buffer responses = launcher_.make(blocks_, JpegBlocks::channels);
        launcher_.run("find_responses", blocks_, as_int2(picture.size), pixels, as_int2(eye_.size()),
                      eye_.original(), eye_.linear(), eye_.gains(), responses);
        launcher_.run("weigh_blocks", blocks_, responses, as_int2(eye_.windows()), eye_.texture(), weights_);
    }

    JpegBlocks run() && {
        find_steps();
        if (is_near_enough()) find_prices();
        jpeg_.levels = launcher_.download<JpegBlocks::Block>(levels_);
        return std::move(jpeg_);
    }

private:
    /// At this price, levels are all but plainly rounded.
    static constexpr float next_to_nothing = 0.0003F;

    [[nodiscard]] bool is_near_enough() const { return jpeg_.distance <= allowed_; }

    void find_steps() {
        constexpr int usual_tries = 3;
        constexpr int most_tries = 12;
        const BlockWeights usual = mean_of(launcher_.download<BlockWeights>(weights_));
        set_all_prices(next_to_nothing);
        float scale = 0.36F * allowed_;
        for (int tries = 1; tries <= most_tries; ++tries) {
            set_steps(usual, scale);
            try_levels();
            if (is_near_enough() && (jpeg_.distance > 0.88F * allowed_ || tries >= usual_tries)) return;
            scale *=
                std::clamp(std::pow(0.95F * allowed_ / std::max(jpeg_.distance, 0.01F), 1.3F), 0.3F, 3.0F);
        }
    }

    /// The fewest bits go with an equal error from each frequency. But a block's mean cannot be dropped to
    /// make up for a fine step, and its error shows as bands in a flat area, so that stays fine.
    void set_steps(const BlockWeights& usual, float scale) {
        for (std::size_t frequency = 0; frequency < JpegBlocks::frequencies; ++frequency) {
            const float own_scale = frequency == 0 ? 0.8F * std::min(scale, 0.3F * allowed_) : scale;
            Floats& steps = jpeg_.steps.at(frequency);
            steps.fill(1);
            for (std::size_t channel = 0; channel < JpegBlocks::channels; ++channel) {
                float weight = 0;
                for (std::size_t part = 0; part < usual.size(); ++part) {
                    weight += usual.at(part).at(channel) * frequency_weights_.at(frequency).at(part);
                }
                steps.at(channel) = std::clamp(std::round(own_scale / std::sqrt(weight)), 1.0F, 255.0F);
            }
        }
        steps_ = launcher_.upload(jpeg_.steps);
    }

    void find_prices() {
        constexpr int most_retreats = 8;
        const float aim = 0.985F * allowed_;
        set_all_prices(0.004F);
        for (const float eagerness : {5.0F, 3.75F, 2.8F, 2.1F}) {
            launcher_.run("set_prices", blocks_, distances_, aim, cl_float2{{eagerness, 5}}, 1, prices_);
            try_levels();
        }
        for (int retreat = 1; retreat <= most_retreats && !is_near_enough(); ++retreat) {
            launcher_.run("set_prices", blocks_, distances_, aim,
                          cl_float2{{0, 6 * static_cast<float>(retreat * retreat)}}, retreat, prices_);
            try_levels();
        }
        if (is_near_enough()) return;
        set_all_prices(next_to_nothing);
        try_levels();
    }

    void set_all_prices(float share) {
        prices_ = launcher_.upload(std::vector(blocks_.pixels(), share * allowed_ * allowed_));
    }

    void try_levels() {
        launcher_.run("quantise", blocks_, coefficients_, steps_, weights_, frequencies_, prices_, levels_);
        launcher_.run("decode", blocks_, levels_, steps_, as_int2(eye_.size()), eye_.linear(), eye_.light());
        eye_.compare_with_original(blocks_, distances_);
        jpeg_.distance = std::ranges::max(launcher_.download<float>(distances_));
    }

    Launcher launcher_;
    JpegBlocks jpeg_;
    Eye eye_;
    const float allowed_;
    const Size blocks_ = jpeg_.grid();
    const std::array<Floats, JpegBlocks::frequencies> frequency_weights_ = frequency_weights();
    const cl::Buffer frequencies_ = launcher_.upload(frequency_weights_);
    const cl::Buffer coefficients_ = launcher_.make(blocks_, JpegBlocks::frequencies);
    const cl::Buffer weights_ = launcher_.make<BlockWeights>(blocks_);
    const cl::Buffer levels_ = launcher_.make<JpegBlocks::Block>(blocks_);
    const cl::Buffer distances_ = launcher_.make<float>(blocks_);
    cl::Buffer steps_;
    cl::Buffer prices_;
};

}  // namespace

JpegSearch::JpegSearch(const Device& device, const std::filesystem::path& cache)
    : program_(checked([&] {
          Programs programs(cl::Context(*device.handle), cache);
          return std::make_shared<cl::Program>(
              programs.program(Source::jpeg, Eye::definitions() + " -cl-fast-relaxed-math"));
      })) {}

JpegBlocks JpegSearch::run(const ImageView& picture, float distance) const {
    return checked([&] { return Search(*program_, picture, distance).run(); });
}

}  // namespace oresight::opencl
