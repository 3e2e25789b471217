#pragma once

#include "kernels/opencl/frame_memory.hpp"

namespace oresight::opencl {

/// Where the kernel lists a frame's cells, and their way back to the host. It has room for somewhat
/// more counts than the last frames had, so that one read fetches them all.
class CellBuffer {
public:
    struct Layout {
        int solid_pitch = 0;   ///< in runs
        int counts_first = 0;  ///< in counts
        std::uint32_t room = 0;
    };

    CellBuffer(cl::Context context, FrameMemory& memory) : context_(std::move(context)), memory_(memory) {}

    /// For an inspection that has a grid.
    Layout prepare(const Inspection& inspection);
    [[nodiscard]] const cl::Buffer& on_device() const { return device_; }
    void enqueue_read(cl::CommandQueue& queue);

    /// Once the read is done. Nothing where the counts did not fit, which they will after the next `prepare`.
    std::optional<Cells> unpack(const Inspection& inspection, std::uint32_t listed);

private:
    [[nodiscard]] std::size_t bytes() const;

    static constexpr std::uint32_t least_room = 4096;

    cl::Context context_;
    FrameMemory& memory_;
    Layout layout_{.room = least_room};
    std::size_t capacity_ = 0;
    cl::Buffer device_;
    HostMemory host_;
};

}  // namespace oresight::opencl
