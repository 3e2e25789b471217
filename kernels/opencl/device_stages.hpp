#pragma once

#include "kernels/opencl/program.hpp"
#include "kernels/opencl/tuning.hpp"

namespace oresight::opencl {

/// Runs image stages on one worker's queue, between two buffers that grow to the largest image.
class DeviceStages {
public:
    /// Rows on the device.
    struct Image {
        cl::Buffer buffer;
        std::size_t capacity = 0;
        std::size_t pitch = 0;
    };

    DeviceStages(Programs& programs, const Tuning& tuning, cl::CommandQueue queue)
        : programs_(programs), tuning_(tuning), queue_(std::move(queue)) {}

    /// Does not wait, so `input` must last until the queue has finished.
    const Image& enqueue(const Stage& stage, const Raster& input);
    /// The times are zero unless the queue keeps them.
    StageTimes run(const Stage& stage, const Raster& input, std::span<std::uint8_t> output);

private:
    void prepare(Image& image, const Raster& shape);
    cl::Kernel& kernel_for(Source source, const std::string& options);
    void convolve(int kind, const Filter& shape, int limit, const Raster& input);
    void launch(const Filter& filter, const Raster& input);
    void launch(const Edges& edges, const Raster& input);
    void launch(const Resize& resize, const Raster& input);

    Programs& programs_;
    const Tuning& tuning_;
    cl::CommandQueue queue_;
    std::map<std::string, cl::Kernel> kernels_;
    Image input_;
    Image output_;
    cl::Event upload_;
    cl::Event launch_;
};

}  // namespace oresight::opencl
