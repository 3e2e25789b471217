#pragma once

#include <filesystem>

#include "kernels/jpeg_blocks.hpp"
#include "kernels/opencl/devices.hpp"

namespace cl {
class Program;
}

namespace oresight::opencl {

/// Searches for small JPEGs under a model of what the eye sees. Failures throw `DeviceError`.
class JpegSearch {
public:
    /// It takes about 120 bytes for each.
    static constexpr std::size_t most_pixels = 32'000'000;

    /// `cache` is for compiled programs.
    JpegSearch(const Device& device, const std::filesystem::path& cache);

    /// The smallest that it finds within that distance of the picture, or else the nearest. The picture has
    /// tight BGR rows.
    [[nodiscard]] JpegBlocks run(const ImageView& picture, float distance) const;

private:
    std::shared_ptr<const cl::Program> program_;
};

}  // namespace oresight::opencl
