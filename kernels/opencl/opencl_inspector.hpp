#pragma once

#include <functional>

#include "kernels/opencl/cell_buffer.hpp"
#include "kernels/opencl/device_stages.hpp"
#include "kernels/opencl/frame_layout.hpp"
#include "kernels/opencl/frame_memory.hpp"
#include "kernels/opencl/model_buffers.hpp"
#include "kernels/opencl/tuning.hpp"

namespace oresight::opencl {

using NoteTime = std::function<void(std::chrono::nanoseconds)>;

struct DeviceFrame {
    cl::Buffer buffer;
    FrameLayout layout;
};

/// One worker's queue, kernel objects and scratch buffers, on the shared context.
class OpenClInspector final : public Inspector {
public:
    OpenClInspector(Programs& programs, const Tuning& tuning, FrameMemory& frames, ModelBuffers& models,
                    NoteTime note_kernel_time);

    Measurement inspect(const Inspection& inspection) override;
    Cells take_cells() override { return std::move(cells_); }

private:
    /// Scratch memory that grows to the largest frame.
    template <typename Memory>
    struct Scratch {
        Memory memory;
        std::size_t bytes = 0;
    };

    /// As the kernel writes them.
    struct Totals {
        Measurement measurement;
        std::uint32_t listed = 0;
    };

    cl::Kernel& kernel_for(Variant variant);
    Totals run_kernel(const Inspection& inspection, const DeviceFrame& frame);
    DeviceFrame rows_to_inspect(const Inspection& inspection);
    DeviceBytes reach(std::span<const std::uint8_t> bytes);
    Rows<Swatch> take_swatches(const Inspection& inspection, const DeviceFrame& frame);
    void read(const cl::Buffer& from, std::span<std::uint8_t> into, Cores cores);

    Programs& programs_;
    const Tuning& tuning_;
    FrameMemory& frames_;
    ModelBuffers& models_;
    NoteTime note_kernel_time_;  // empty unless kernels are timed
    cl::Context context_;
    cl::CommandQueue queue_;
    std::map<Variant, cl::Kernel> kernels_;
    DeviceStages stages_;

    cl::Buffer totals_;
    cl::Buffer next_totals_;
    int used_totals_ = 0;
    HostMemory read_totals_;
    CellBuffer cell_buffer_;
    Cells cells_;
    cl::Kernel swatch_kernel_;
    Scratch<cl::Buffer> swatches_;
    Scratch<HostMemory> read_swatches_;
    Scratch<HostMemory> host_copy_;
    Scratch<cl::Buffer> device_copy_;
};

}  // namespace oresight::opencl
