#pragma once

#include <functional>

#include "kernels/opencl/cell_buffer.hpp"
#include "kernels/opencl/frame_slot.hpp"
#include "kernels/opencl/model_buffers.hpp"
#include "kernels/opencl/program.hpp"
#include "kernels/opencl/totals_buffer.hpp"
#include "kernels/opencl/tuning.hpp"

namespace oresight::opencl {

using NoteTime = std::function<void(std::chrono::nanoseconds)>;

/// One thread's queue, kernel objects and scratch buffers, on the shared context.
class OpenClInspector final : public Inspector {
public:
    OpenClInspector(Programs& programs, const Tuning& tuning, FrameMemory& frames, ModelBuffers& models,
                    NoteTime note_kernel_time);

    KernelOutput inspect(const Inspection& inspection) override;
    std::array<KernelOutput, 2> inspect_both(const Inspection& first, const Inspection& second) override;

private:
    /// What each frame of a launch needs for itself.
    struct Seat {
        FrameSlot frame;
        CellBuffer cells;
    };
    /// A frame within the kernel's reach.
    struct Seated {
        const Inspection& inspection;
        DeviceFrame frame;
        CellBuffer& cells;
    };

    static Seated seated(const Inspection& inspection, Seat& seat);
    cl::Kernel& kernel_for(Variant variant);
    std::array<KernelOutput, 2> measure(std::span<const Seated> frames);
    /// Nothing where a frame's counts did not fit, which they will the next time.
    std::optional<std::array<KernelOutput, 2>> launch(std::span<const Seated> frames);
    Rows<Swatch> take_swatches(const Seated& seated);
    void read(const cl::Buffer& from, std::span<std::uint8_t> into, Cores cores);

    Programs& programs_;
    const Tuning& tuning_;
    FrameMemory& frames_;
    ModelBuffers& models_;
    NoteTime note_kernel_time_;  // empty unless kernels are timed
    cl::Context context_;
    cl::CommandQueue queue_;
    std::map<Variant, cl::Kernel> kernels_;
    std::array<Seat, 2> seats_;
    TotalsBuffer totals_;
    cl::Kernel swatch_kernel_;
    Scratch<cl::Buffer> swatches_;
    Scratch<HostMemory> read_swatches_;
};

}  // namespace oresight::opencl
