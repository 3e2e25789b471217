#pragma once

#include <functional>

#include "kernels/opencl/device_stages.hpp"
#include "kernels/opencl/frame_memory.hpp"
#include "kernels/opencl/model_buffers.hpp"
#include "kernels/opencl/tuning.hpp"

namespace oresight::opencl {

using NoteTime = std::function<void(std::chrono::nanoseconds)>;

/// A frame's rows, in the order in which the host stores them.
struct DeviceFrame {
    DeviceBytes bytes;
    std::size_t stride = 0;
};

/// One worker's queue, kernel objects and scratch buffers, on the shared context.
class OpenClInspector final : public Inspector {
public:
    OpenClInspector(Programs& programs, const Tuning& tuning, FrameMemory& frames, ModelBuffers& models,
                    NoteTime note_kernel_time);

    Measurement inspect(const Inspection& inspection) override;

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
    NoteTime note_kernel_time_;  // empty unless kernels are timed
    cl::Context context_;
    cl::CommandQueue queue_;
    cl::Kernel kernel_;
    DeviceStages stages_;

    cl::Buffer totals_;
    cl::Buffer next_totals_;
    int used_totals_ = 0;
    HostMemory measurement_;
    Scratch<HostMemory> host_copy_;
    Scratch<cl::Buffer> device_copy_;
};

}  // namespace oresight::opencl
