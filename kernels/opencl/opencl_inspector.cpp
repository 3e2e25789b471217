#include "kernels/opencl/opencl_inspector.hpp"

#include <algorithm>
#include <cstring>
#include <thread>

namespace oresight::opencl {
namespace {

/// `Job` in inspect/tile.cl has the same members in the same order, and explains them.
struct Job {
    FrameLayout frame;
    cl_int is_rgb;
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
    cl_int used_totals;
    cl_int classes;
    cl_int cell_side;
    cl_int cell_offset;
    cl_int is_mirrored;
    CellBuffer::Layout cells;
};

Job describe_job(const Inspection& inspection, const DeviceFrame& rows, int tile_rows, int used_totals) {
    constexpr std::size_t runs_per_word = 64 / run_pixels;
    const ImageView& frame = inspection.frame;
    const Model& model = *inspection.model;
    const auto& mask = model.mask(inspection.side);
    const MaskLayout layout = mask ? mask->layout_for(frame.size).value() : MaskLayout{};
    const cl_uint inversion = model.sampling.polarity == Polarity::below ? 255 : 0;
    const CellGrid grid = inspection.grid().value_or(CellGrid{});
    return {.frame = rows.layout,
            .is_rgb = frame.order == ChannelOrder::rgb ? 1 : 0,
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
            .used_totals = used_totals,
            .classes = model.class_count(),
            .cell_side = grid.side,
            .cell_offset = grid.offset(frame.size.width),
            .is_mirrored = grid.is_mirrored ? 1 : 0};
}

constexpr int totals_before_columns = 4;

cl::Buffer zeroed_totals(const cl::Context& context) {
    std::vector<cl_uint> zeros(totals_before_columns + max_frame_side);
    return {context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, zeros.size() * sizeof(cl_uint), zeros.data()};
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
      stages_(programs, tuning, queue_),
      totals_(zeroed_totals(context_)),
      next_totals_(zeroed_totals(context_)),
      read_totals_(frames.allocate(sizeof(Totals))),
      cell_buffer_(context_, frames) {
    static_assert(sizeof(Totals) == totals_before_columns * sizeof(cl_uint));
    kernel_for({});
}

Measurement OpenClInspector::inspect(const Inspection& inspection) {
    return checked([&] {
        const DeviceFrame frame = rows_to_inspect(inspection);
        if (inspection.model->takes_swatches) {
            cells_ = {.swatches = take_swatches(inspection, frame)};
            return Measurement();
        }
        Totals totals = run_kernel(inspection, frame);
        if (!inspection.grid()) return totals.measurement;
        auto cells = cell_buffer_.unpack(inspection, totals.listed);
        if (!cells) {
            totals = run_kernel(inspection, frame);
            cells = cell_buffer_.unpack(inspection, totals.listed);
        }
        if (!cells) throw DeviceError("it gave two answers for one frame");
        cells_ = std::move(*cells);
        return totals.measurement;
    });
}

cl::Kernel& OpenClInspector::kernel_for(Variant variant) {
    cl::Kernel& kernel = kernels_[variant];
    if (kernel() == nullptr) kernel = programs_.kernel(Source::inspect, tuning_.definitions(variant));
    return kernel;
}

OpenClInspector::Totals OpenClInspector::run_kernel(const Inspection& inspection, const DeviceFrame& frame) {
    const auto model = models_.of(inspection.model);
    const Variant variant{inspection.model->table_bits(), inspection.grid().has_value(),
                          frame.layout.red >= 0};
    const int tile_rows = tuning_.tile_rows(inspection.frame.size.height, inspection.model->sampling.step);
    Job job = describe_job(inspection, frame, tile_rows, used_totals_);
    if (variant.lists_cells) job.cells = cell_buffer_.prepare(inspection);

    cl::Kernel& kernel = kernel_for(variant);
    const cl::Buffer& mask = inspection.side == Side::front ? model->front_mask : model->back_mask;
    // A kernel argument needs some buffer even where it is never written.
    set_arguments(kernel, frame.buffer, model->cube, mask, job, totals_, next_totals_,
                  variant.lists_cells ? cell_buffer_.on_device() : totals_);
    const auto tiles_across =
        static_cast<std::size_t>(divide_up(job.frame.width, variant.tile_runs() * run_pixels));
    const auto tiles_down = static_cast<std::size_t>(divide_up(job.frame.height, tile_rows));
    const std::size_t group = group_size_of(kernel);
    cl::Event launch;
    queue_.enqueueNDRangeKernel(kernel, cl::NullRange, {tiles_across * group, tiles_down}, {group, 1},
                                nullptr, note_kernel_time_ ? &launch : nullptr);
    if (variant.lists_cells) cell_buffer_.enqueue_read(queue_);
    Totals totals;
    read(totals_, {read_totals_.get(), sizeof totals}, inspection.cores);
    std::memcpy(&totals, read_totals_.get(), sizeof totals);

    std::swap(totals_, next_totals_);
    used_totals_ = totals_before_columns + (job.step == 0 ? 0 : divide_up(job.frame.width, job.step));
    if (note_kernel_time_) note_kernel_time_(duration_of(launch));
    return totals;
}

Rows<Swatch> OpenClInspector::take_swatches(const Inspection& inspection, const DeviceFrame& frame) {
    const int step = inspection.model->sampling.step;
    const Size grid = swatch_grid(inspection.frame.size, step);
    const std::size_t bytes = std::max<std::size_t>(grid.pixels(), 1) * sizeof(Swatch);
    if (bytes > swatches_.bytes) {
        read_swatches_ = {frames_.allocate(bytes), bytes};
        swatches_ = {cl::Buffer(context_, CL_MEM_WRITE_ONLY, bytes), bytes};
    }
    if (swatch_kernel_() == nullptr) swatch_kernel_ = programs_.kernel(Source::swatches, "-DGROUP_SIZE=128");
    set_arguments(swatch_kernel_, frame.buffer, frame.layout,
                  cl_int{inspection.frame.order == ChannelOrder::rgb}, step, grid.width,
                  grid.width * grid.height, swatches_.memory);
    const std::size_t group = group_size_of(swatch_kernel_);
    cl::Event launch;
    queue_.enqueueNDRangeKernel(swatch_kernel_, cl::NullRange, round_up(bytes / sizeof(Swatch), group), group,
                                nullptr, note_kernel_time_ ? &launch : nullptr);
    read(swatches_.memory, {read_swatches_.memory.get(), bytes}, inspection.cores);
    if (note_kernel_time_) note_kernel_time_(duration_of(launch));
    const auto* first = reinterpret_cast<const Swatch*>(read_swatches_.memory.get());
    return {{first, first + grid.pixels()}, grid};
}

DeviceFrame OpenClInspector::rows_to_inspect(const Inspection& inspection) {
    const ImageView& frame = inspection.frame;
    if (const auto& prefilter = inspection.model->prefilter) {
        const DeviceStages::Image& filtered = stages_.enqueue(*prefilter, frame);
        // A mosaic comes back in colour, from its top row on.
        const ImageView colour = frame.bayer ? ImageView{.size = frame.size} : frame;
        return {filtered.buffer, {colour, 0, filtered.pitch}};
    }
    const DeviceBytes bytes = reach(frame.bytes());
    return {bytes.buffer, {frame, bytes.offset, as_stored(frame).stride}};
}

DeviceBytes OpenClInspector::reach(std::span<const std::uint8_t> bytes) {
    if (auto in_place = frames_.in_place(bytes)) return std::move(*in_place);
    if (tuning_.reads_in_place) {
        // The driver would make the same copy, but for one worker at a time, and then move every row.
        if (bytes.size() > host_copy_.bytes) host_copy_ = {frames_.allocate(bytes.size()), bytes.size()};
        std::memcpy(host_copy_.memory.get(), bytes.data(), bytes.size());
        return frames_.in_place({host_copy_.memory.get(), bytes.size()}).value();
    }
    if (bytes.size() > device_copy_.bytes) {
        device_copy_ = {cl::Buffer(context_, CL_MEM_READ_ONLY, bytes.size()), bytes.size()};
    }
    queue_.enqueueWriteBuffer(device_copy_.memory, CL_FALSE, 0, bytes.size(), bytes.data());
    return {device_copy_.memory};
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
