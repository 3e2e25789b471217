#pragma once

#include "kernels/opencl/jpeg/launcher.hpp"

namespace oresight::opencl {

/// Tells how far a picture looks from its original, block by block. Its figures are those of the butteraugli
/// model of 2016, whose distances it gives to within a few percent.
class Eye {
public:
    /// For the program's source.
    static std::string definitions();

    /// The launcher outlives it.
    Eye(Launcher& launcher, Size picture);

    /// That of its planes, which hold at least one window.
    [[nodiscard]] Size size() const { return size_; }
    [[nodiscard]] Size windows() const { return windows_; }
    /// The light of each level, and the gain that each amount of light gets.
    [[nodiscard]] const cl::Buffer& linear() const { return linear_; }
    [[nodiscard]] const cl::Buffer& gains() const { return gains_; }

    /// The plane into which the caller puts a picture's light, before each of the next two.
    [[nodiscard]] const cl::Buffer& light() const { return light_; }
    void take_as_original();
    void compare_with_original(Size blocks, const cl::Buffer& distances);

    [[nodiscard]] const cl::Buffer& original() const { return original_; }
    /// What hides errors in each window, as of the last picture.
    [[nodiscard]] const cl::Buffer& texture() const { return texture_; }

private:
    struct Blur {
        cl::Buffer weights;
        int reach = 0;
    };

    /// In places of its plane, for each channel.
    [[nodiscard]] Blur blur_of(std::array<double, 3> sigmas) const;
    /// `from` and `to` may be the same.
    void apply(const Blur& blur, Size plane, const cl::Buffer& from, const cl::Buffer& to);
    void see(const cl::Buffer& seen);
    void find_texture(const cl::Buffer& seen);

    Launcher& launcher_;
    const Size size_;
    const Size windows_;
    const cl::Buffer linear_;
    const cl::Buffer gains_;
    const Blur adapting_;
    const Blur for_edges_;
    const Blur for_texture_;
    const Blur for_drift_;
    const Blur for_clusters_;

    /// Once a picture is seen, this holds other planes.
    const cl::Buffer light_ = launcher_.make(size_);
    const cl::Buffer half_blurred_ = launcher_.make(size_);
    const cl::Buffer original_ = launcher_.make(size_);
    const cl::Buffer seen_ = launcher_.make(size_);

    const cl::Buffer texture_ = launcher_.make(windows_);
    const cl::Buffer fine_error_ = launcher_.make(windows_);
    const cl::Buffer mean_error_ = launcher_.make(windows_);
    const cl::Buffer widely_blurred_ = launcher_.make(windows_);
    const cl::Buffer distances_ = launcher_.make(windows_);
};

}  // namespace oresight::opencl
