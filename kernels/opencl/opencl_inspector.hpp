#pragma once

#include "kernels/opencl/device_stages.hpp"
#include "kernels/opencl/frame_memory.hpp"
#include "kernels/opencl/model_buffers.hpp"
#include "kernels/opencl/tuning.hpp"

namespace oresight::opencl {

/// A frame's rows, in the order in which the host stores them.
struct DeviceFrame {
    DeviceBytes bytes;
    std::size_t stride = 0;
};

/// One worker's queue, kernel objects and scratch buffers, on the shared context.
class OpenClInspector final : public Inspector {
public:
    OpenClInspector(Programs& programs, const Tuning& tuning, FrameMemory& frames, ModelBuffers& models,
                    bool times_kernels);

    Measurement inspect(const Inspection& inspection) override;
    StageTimes run_stage(const Stage& stage, const Raster& input, std::span<std::uint8_t> output) override;
    [[nodiscard]] std::chrono::nanoseconds kernel_time() const override;

private:
    /// Scratch memory that grows to the largest frame.
    template <typename Memory>
    struct Scratch {
        Memory memory;
        std::size_t bytes = 0;
    };

    Measurement run_kernel(const Inspection& inspection);
    DeviceFrame rows_to_inspect(const Inspection& inspection);
    DeviceBytes reach(std::span<const std::uint8_t> bytes);
    Measurement read_measurement(Cores cores);

    const Tuning& tuning_;
    FrameMemory& frames_;
    ModelBuffers& models_;
    cl::Context context_;
    cl::CommandQueue queue_;
    cl::Kernel kernel_;
    DeviceStages stages_;

    cl::Buffer totals_;
    cl::Buffer next_totals_;
    int used_totals_ = 0;
    HostMemory measurement_;
    std::optional<cl::Event> launch_;  // only where kernels are timed
    Scratch<HostMemory> host_copy_;
    Scratch<cl::Buffer> device_copy_;
};

}  // namespace oresight::opencl
