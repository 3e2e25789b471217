#include "kernels/opencl/opencl_inspector.hpp"

#include <algorithm>

#include "kernels/opencl/program.hpp"

namespace oresight::opencl {
namespace {

/// `Job` in inspect.cl has the same members in the same order, and explains them.
struct Job {
    cl_int top_row;
    cl_int stride;
    cl_int width;
    cl_int height;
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
};

Job describe_job(const Inspection& inspection, std::size_t first_byte, int tile_rows) {
    constexpr std::size_t runs_per_word = 64 / run_pixels;
    const ImageView& frame = inspection.frame;
    const Model& model = *inspection.model;
    const auto& mask = model.mask(inspection.side);
    const MaskLayout layout = mask ? mask->layout_for(frame.size).value() : MaskLayout{};
    const cl_uint inversion = model.sampling.polarity == Polarity::below ? 255 : 0;
    return {.top_row =
                static_cast<cl_int>(first_byte) + static_cast<cl_int>(frame.top_row - frame.bytes().data()),
            .stride = static_cast<cl_int>(frame.stride),
            .width = frame.size.width,
            .height = frame.size.height,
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
            .mask_sums = model.mask_sums ? 1 : 0};
}

std::size_t group_size_for(const cl::Device& device, const cl::Kernel& first, const cl::Kernel& second) {
    // A processor runs a group's items in turn, so with one item it reads a tile in order.
    if (device.getInfo<CL_DEVICE_TYPE>() == CL_DEVICE_TYPE_CPU) return 1;
    return std::min({std::size_t{256}, first.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device),
                     second.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device)});
}

cl::Buffer zeroed_totals(const cl::Context& context) {
    std::vector<cl_uint> zeros(3 + 2 * max_frame_side);
    return {context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, zeros.size() * sizeof(cl_uint), zeros.data()};
}

template <typename... Arguments>
void set_arguments(cl::Kernel& kernel, const Arguments&... arguments) {
    cl_uint index = 0;
    (kernel.setArg(index++, arguments), ...);
}

}  // namespace

OpenClInspector::OpenClInspector(const cl::Program& program, FrameMemory& frames, ModelBuffers& models,
                                 bool times_kernels)
    : frames_(frames),
      models_(models),
      context_(program.getInfo<CL_PROGRAM_CONTEXT>()),
      device_(context_.getInfo<CL_CONTEXT_DEVICES>().front()),
      queue_(context_, device_, times_kernels ? CL_QUEUE_PROFILING_ENABLE : 0),
      measure_tiles_(program, "measure_tiles"),
      finish_frame_(program, "finish_frame"),
      group_size_(group_size_for(device_, measure_tiles_, finish_frame_)),
      totals_(zeroed_totals(context_)),
      measurement_(context_, CL_MEM_WRITE_ONLY, sizeof(Measurement)),
      launches_(times_kernels ? 2 : 0) {}

Measurement OpenClInspector::inspect(const Inspection& inspection) {
    return checked([&] { return run_kernels(inspection); });
}

std::chrono::nanoseconds OpenClInspector::kernel_time() const {
    cl_ulong total = 0;
    for (const cl::Event& launch : launches_) {
        total += launch.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                 launch.getProfilingInfo<CL_PROFILING_COMMAND_START>();
    }
    return std::chrono::nanoseconds(total);
}

Measurement OpenClInspector::run_kernels(const Inspection& inspection) {
    const auto model = models_.of(inspection.model);
    const auto in_place = frames_.in_place(inspection.frame.bytes());
    const DeviceBytes frame = in_place ? *in_place : copy_to_device(inspection.frame.bytes());
    // Tall tiles read fewer rows twice, which counts on the bus; short ones keep more of a GPU busy.
    const Job job = describe_job(inspection, frame.offset, in_place ? max_tile_rows : 8);

    const cl::Buffer& mask = inspection.side == Side::front ? model->front_mask : model->back_mask;
    set_arguments(measure_tiles_, frame.buffer, model->cube, mask, job, totals_);
    set_arguments(finish_frame_, totals_, job, measurement_);
    const auto tiles_across = static_cast<std::size_t>(divide_up(job.width, tile_runs * run_pixels));
    const auto tiles_down = static_cast<std::size_t>(divide_up(job.height, job.tile_rows));
    queue_.enqueueNDRangeKernel(measure_tiles_, cl::NullRange, {tiles_across * group_size_, tiles_down},
                                {group_size_, 1}, nullptr, launches_.empty() ? nullptr : &launches_.front());
    queue_.enqueueNDRangeKernel(finish_frame_, cl::NullRange, group_size_, group_size_, nullptr,
                                launches_.empty() ? nullptr : &launches_.back());
    Measurement measurement;
    queue_.enqueueReadBuffer(measurement_, CL_TRUE, 0, sizeof measurement, &measurement);
    return measurement;
}

DeviceBytes OpenClInspector::copy_to_device(std::span<const std::uint8_t> bytes) {
    if (bytes.size() > frame_copy_bytes_) {
        frame_copy_ = cl::Buffer(context_, CL_MEM_READ_ONLY, bytes.size());
        frame_copy_bytes_ = bytes.size();
    }
    queue_.enqueueWriteBuffer(frame_copy_, CL_FALSE, 0, bytes.size(), bytes.data());
    return {frame_copy_};
}

}  // namespace oresight::opencl
