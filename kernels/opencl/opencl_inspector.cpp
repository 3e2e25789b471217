#include "kernels/opencl/opencl_inspector.hpp"

#include <algorithm>
#include <thread>

namespace oresight::opencl {
namespace {

/// `Job` in inspect/tile.cl has the same members in the same order, and explains them.
struct Job {
    FrameLayout frame;
    cl_int tile_rows;
    cl_uint box_low;
    cl_uint box_high;
    cl_int step;
    cl_int sampled_shift;
    cl_uint inversion;
    cl_uint threshold;
    cl_int mask_first;
    cl_int mask_pitch;
    cl_int mask_row_shift;
    cl_int mask_sums;
    TotalsBuffer::Layout totals;
    cl_int classes;
    cl_int cell_side;
    cl_int cell_offset;
    cl_int is_mirrored;
    CellBuffer::Layout cells;
};

Job describe_job(const Inspection& inspection, const FrameLayout& rows, int tile_rows) {
    constexpr std::size_t runs_per_word = 64 / run_pixels;
    const ImageView& frame = inspection.frame;
    const Model& model = *inspection.model;
    const auto& mask = model.mask(inspection.side);
    const MaskLayout layout = mask ? mask->layout_for(frame.size).value() : MaskLayout{};
    const cl_uint inversion = model.sampling.polarity == Polarity::below ? 255 : 0;
    const CellGrid grid = inspection.grid().value_or(CellGrid{});
    return {.frame = rows,
            .tile_rows = tile_rows,
            .box_low = model.cube.low().packed(),
            .box_high = model.cube.high().packed(),
            .step = inspection.side == Side::front ? model.sampling.step : 0,
            .sampled_shift = 8 * model.sampling.byte_in(ChannelOrder::bgr),
            .inversion = inversion,
            .threshold = model.sampling.threshold ^ inversion,
            .mask_first = static_cast<cl_int>(layout.first_word * runs_per_word),
            .mask_pitch = static_cast<cl_int>(layout.words_per_row * runs_per_word),
            .mask_row_shift = layout.row_shift,
            .mask_sums = model.mask_sums ? 1 : 0,
            .classes = model.class_count(),
            .cell_side = grid.side,
            .cell_offset = grid.offset(frame.size.width),
            .is_mirrored = grid.is_mirrored ? 1 : 0};
}

/// After a failure, commands may still be using the frames and the buffers, which the caller will free.
template <typename Work>
auto checked_on(cl::CommandQueue& queue, Work work) try {
    return checked(work);
} catch (...) {
    clFinish(queue());
    throw;
}

Variant variant_for(const Inspection& inspection) {
    const Pixels unfiltered = inspection.frame.bayer ? Pixels::interpolated : Pixels::stored;
    return {inspection.model->table_bits(), inspection.grid().has_value(),
            inspection.model->prefilter ? Pixels::smoothed : unfiltered};
}

}  // namespace

OpenClInspector::OpenClInspector(Programs& programs, const Tuning& tuning, FrameMemory& frames,
                                 ModelBuffers& models, NoteTime note_kernel_time)
    : programs_(programs),
      tuning_(tuning),
      frames_(frames),
      models_(models),
      note_kernel_time_(std::move(note_kernel_time)),
      context_(programs.context()),
      queue_(context_, note_kernel_time_ ? CL_QUEUE_PROFILING_ENABLE : 0),
      seats_{Seat{{queue_, frames}, {context_, frames}}, Seat{{queue_, frames}, {context_, frames}}},
      totals_(context_, frames) {
    kernel_for({});
}

KernelOutput OpenClInspector::inspect(const Inspection& inspection) {
    return checked_on(queue_, [&]() -> KernelOutput {
        const Seated frame = seated(inspection, seats_[0]);
        if (inspection.model->takes_swatches) return {.cells = {.swatches = take_swatches(frame)}};
        return std::move(measure({&frame, 1})[0]);
    });
}

std::array<KernelOutput, 2> OpenClInspector::inspect_both(const Inspection& first, const Inspection& second) {
    if (!first.shares_launch_with(second)) return Inspector::inspect_both(first, second);
    return checked_on(queue_, [&] {
        return measure(std::array{seated(first, seats_[0]), seated(second, seats_[1])});
    });
}

OpenClInspector::Seated OpenClInspector::seated(const Inspection& inspection, Seat& seat) {
    return {inspection, seat.frame.reach(inspection), seat.cells};
}

cl::Kernel& OpenClInspector::kernel_for(Variant variant) {
    cl::Kernel& kernel = kernels_[variant];
    if (kernel() == nullptr) kernel = programs_.kernel(Source::inspect, tuning_.definitions(variant));
    return kernel;
}

std::array<KernelOutput, 2> OpenClInspector::measure(std::span<const Seated> frames) {
    auto outputs = launch(frames);
    if (!outputs) outputs = launch(frames);
    if (!outputs) throw DeviceError("it gave two answers for one frame");
    return std::move(*outputs);
}

std::optional<std::array<KernelOutput, 2>> OpenClInspector::launch(std::span<const Seated> frames) {
    const Inspection& first = frames.front().inspection;
    const Size size = first.frame.size;
    const auto model = models_.of(first.model);
    const Variant variant = variant_for(first);
    cl::Kernel& kernel = kernel_for(variant);
    const int tile_rows =
        tuning_.tile_rows(size.height * static_cast<int>(frames.size()), first.model->sampling.step);

    std::vector<Job> jobs;
    totals_.turn();
    for (const auto& [inspection, frame, cells] : frames) {
        Job& job = jobs.emplace_back(describe_job(inspection, frame.layout, tile_rows));
        job.totals = totals_.add_frame(inspection);
        if (variant.lists_cells) job.cells = cells.prepare(inspection);
    }
    // A kernel argument needs some buffer even where it is never used.
    const auto cells_of = [&](const Seated& one) -> const cl::Buffer& {
        return variant.lists_cells ? one.cells.on_device() : totals_.on_device();
    };
    const Seated& last = frames.back();
    set_arguments(kernel, jobs.front(), frames.front().frame.buffer, model->mask(first.side),
                  cells_of(frames.front()), jobs.back(), last.frame.buffer, model->mask(last.inspection.side),
                  cells_of(last), model->cube, totals_.on_device(), totals_.to_clear(),
                  totals_.words_to_clear());
    const auto tiles_across =
        static_cast<std::size_t>(divide_up(size.width, variant.tile_runs() * run_pixels));
    const auto tiles_down = static_cast<std::size_t>(divide_up(size.height, tile_rows));
    const std::size_t group = group_size_of(kernel);
    cl::Event launched;
    queue_.enqueueNDRangeKernel(kernel, cl::NullRange, {tiles_across * group, tiles_down, frames.size()},
                                {group, 1, 1}, nullptr, note_kernel_time_ ? &launched : nullptr);
    for (const Seated& one : frames.first(variant.lists_cells ? frames.size() : 0)) {
        one.cells.enqueue_read(queue_);
    }
    read(totals_.on_device(), totals_.on_host(), first.cores);
    if (note_kernel_time_) note_kernel_time_(duration_of(launched));

    std::array<KernelOutput, 2> outputs;
    bool is_whole = true;
    for (std::size_t index = 0; index < frames.size(); ++index) {
        const auto& [inspection, frame, buffer] = frames[index];
        auto cells = variant.lists_cells
                         ? buffer.unpack(inspection, totals_.listed_counts(jobs[index].totals))
                         : Cells();
        is_whole = is_whole && cells;
        if (cells) outputs.at(index) = {totals_.measurement(jobs[index].totals), std::move(*cells)};
    }
    return is_whole ? std::optional(std::move(outputs)) : std::nullopt;
}

Rows<Swatch> OpenClInspector::take_swatches(const Seated& seated) {
    const int step = seated.inspection.model->sampling.step;
    const Size grid = swatch_grid(seated.inspection.frame.size, step);
    const std::size_t bytes = std::max<std::size_t>(grid.pixels(), 1) * sizeof(Swatch);
    if (bytes > swatches_.bytes) {
        read_swatches_ = {frames_.allocate(bytes), bytes};
        swatches_ = {cl::Buffer(context_, CL_MEM_WRITE_ONLY, bytes), bytes};
    }
    if (swatch_kernel_() == nullptr) {
        const std::size_t wanted = std::min<std::size_t>(tuning_.group_size, 128);
        swatch_kernel_ = programs_.kernel(Source::swatches, "-DGROUP_SIZE=" + std::to_string(wanted));
    }
    set_arguments(swatch_kernel_, seated.frame.buffer, seated.frame.layout, step, swatches_.memory);
    const std::size_t group = group_size_of(swatch_kernel_);
    const auto runs = static_cast<std::size_t>(divide_up(seated.frame.layout.width, run_pixels));
    const auto rows = static_cast<std::size_t>(std::max(grid.height, 1));
    cl::Event launched;
    queue_.enqueueNDRangeKernel(swatch_kernel_, cl::NullRange, {round_up(runs, group), rows}, {group, 1},
                                nullptr, note_kernel_time_ ? &launched : nullptr);
    read(swatches_.memory, {read_swatches_.memory.get(), bytes}, seated.inspection.cores);
    if (note_kernel_time_) note_kernel_time_(duration_of(launched));
    const auto* first = reinterpret_cast<const Swatch*>(read_swatches_.memory.get());
    return {{first, first + grid.pixels()}, grid};
}

void OpenClInspector::read(const cl::Buffer& from, std::span<std::uint8_t> into, Cores cores) {
    // With a blocking read, or one into ordinary memory, NVIDIA's driver holds up every other queue.
    cl::Event done;
    queue_.enqueueReadBuffer(from, CL_FALSE, 0, into.size(), into.data(), nullptr, &done);
    if (cores == Cores::one && tuning_.kind != TunedFor::processor) {
        // Its waits also spin, which only an idle core can afford.
        queue_.flush();
        while (done.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE) {
            std::this_thread::sleep_for(std::chrono::microseconds(20));
        }
    }
    done.wait();
}

}  // namespace oresight::opencl
