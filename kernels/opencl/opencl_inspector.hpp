#pragma once

#include "kernels/opencl/api.hpp"
#include "kernels/opencl/frame_memory.hpp"
#include "kernels/opencl/model_buffers.hpp"

namespace oresight::opencl {

/// One worker's queue, kernel objects and scratch buffers, on the shared context.
class OpenClInspector final : public Inspector {
public:
    OpenClInspector(const cl::Program& program, FrameMemory& frames, ModelBuffers& models,
                    bool times_kernels);

    Measurement inspect(const Inspection& inspection) override;
    [[nodiscard]] std::chrono::nanoseconds kernel_time() const override;

private:
    Measurement run_kernels(const Inspection& inspection);
    DeviceBytes copy_to_device(std::span<const std::uint8_t> bytes);

    FrameMemory& frames_;
    ModelBuffers& models_;
    cl::Context context_;
    cl::Device device_;
    cl::CommandQueue queue_;
    cl::Kernel measure_tiles_;
    cl::Kernel finish_frame_;
    std::size_t group_size_;
    cl::Buffer totals_;
    cl::Buffer measurement_;
    std::vector<cl::Event> launches_;  // empty unless kernels are timed
    cl::Buffer frame_copy_;
    std::size_t frame_copy_bytes_ = 0;
};

}  // namespace oresight::opencl
