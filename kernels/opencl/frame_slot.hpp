#pragma once

#include "kernels/opencl/frame_layout.hpp"
#include "kernels/opencl/frame_memory.hpp"

namespace oresight::opencl {

struct DeviceFrame {
    cl::Buffer buffer;
    FrameLayout layout;
};

/// Brings one frame at a time within a kernel's reach, by a copy where it must.
class FrameSlot {
public:
    FrameSlot(cl::CommandQueue queue, FrameMemory& memory) : queue_(std::move(queue)), memory_(memory) {}

    /// Does not wait, so the frame must last until the queue has finished.
    DeviceFrame reach(const Inspection& inspection);

private:
    DeviceBytes in_host_memory(std::span<const std::uint8_t> bytes);
    DeviceBytes on_device(std::span<const std::uint8_t> bytes);

    cl::CommandQueue queue_;
    FrameMemory& memory_;
    Scratch<HostMemory> host_copy_;
    Scratch<cl::Buffer> device_copy_;
};

}  // namespace oresight::opencl
