#pragma once

#include "kernels/opencl/program.hpp"
#include "kernels/opencl/tuning.hpp"

namespace oresight::opencl {

/// Runs image stages on one queue, between two buffers that grow to the largest image.
class DeviceStages {
public:
    DeviceStages(Programs& programs, const Tuning& tuning, cl::CommandQueue queue)
        : programs_(programs), tuning_(tuning), queue_(std::move(queue)) {}

    /// Does not wait, so `input` must last until the queue has finished.
    void enqueue(const Stage& stage, const Raster& input);
    /// The queue must keep times.
    StageTimes run(const Stage& stage, const Raster& input, std::span<std::uint8_t> output);
    /// Enqueues the last stage's kernel once more, for timing it in batches.
    void repeat();

private:
    /// Rows on the device.
    struct Image {
        cl::Buffer buffer;
        std::size_t capacity = 0;
        std::size_t pitch = 0;
    };

    struct Launch {
        cl::Kernel kernel;
        cl::NDRange items;
        cl::NDRange group;
        /// A kernel does not keep its arguments alive.
        cl::Buffer table;
    };

    void prepare(Image& image, const Raster& shape);
    cl::Kernel& kernel_for(Source source, const std::string& options);
    Launch convolution(int kind, const Filter& shape, int limit, const Raster& input);
    Launch launch_for(const Filter& filter, const Raster& input);
    Launch launch_for(const Edges& edges, const Raster& input);
    Launch launch_for(const Resize& resize, const Raster& input);

    Programs& programs_;
    const Tuning& tuning_;
    cl::CommandQueue queue_;
    std::map<std::string, cl::Kernel> kernels_;
    Image input_;
    Image output_;
    Launch launch_;
    cl::Event upload_;
    cl::Event kernel_run_;
};

}  // namespace oresight::opencl
