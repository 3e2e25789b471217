#include "kernels/opencl/device_stages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace oresight::opencl {
namespace {

constexpr std::size_t run_bytes = 16;
// The best of a search on an NVIDIA H100.
constexpr std::size_t widest_group = 128;
constexpr std::size_t convolved_runs = 32;
constexpr int convolved_rows = 24;
constexpr int convolved_rows_an_item = 6;
constexpr int resized_rows_an_item = 8;
constexpr int weight_bits = 11;

/// Where each of `count` pixels lies among the `original` ones. Single precision is what OpenCV uses.
void add_places(int count, int original, std::vector<cl_uint>& places) {
    for (int index = 0; index < count; ++index) {
        const auto place = static_cast<float>((index + 0.5) * original / count - 0.5);
        places.push_back(static_cast<cl_uint>(
            std::lround(std::ldexp(std::clamp<double>(place, 0, original - 1), weight_bits))));
    }
}

using Triple = std::array<std::size_t, 3>;

Triple region_of(const Raster& raster) {
    return {raster.row_bytes(), static_cast<std::size_t>(raster.size.height), 1};
}

}  // namespace

void DeviceStages::prepare(Image& image, const Raster& shape) {
    image.pitch = round_up(shape.row_bytes(), run_bytes);
    const std::size_t bytes = image.pitch * static_cast<std::size_t>(shape.size.height) + run_bytes;
    if (bytes <= image.capacity) return;
    image.buffer = cl::Buffer(programs_.context(), CL_MEM_READ_WRITE, bytes);
    image.capacity = bytes;
}

cl::Kernel& DeviceStages::kernel_for(Source source, const std::string& options) {
    cl::Kernel& kernel = kernels_[options];
    if (kernel() == nullptr) kernel = programs_.kernel(source, options);
    return kernel;
}

void DeviceStages::enqueue(const Stage& stage, const Raster& input) {
    prepare(input_, input);
    queue_.enqueueWriteBufferRect(input_.buffer, CL_FALSE, Triple{}, Triple{}, region_of(input), input_.pitch,
                                  0, input.stride, 0, input.first_row, nullptr, &upload_);
    prepare(output_, output_of(stage, input));
    launch_ = std::visit([&](const auto& settings) { return launch_for(settings, input); }, stage);
    queue_.enqueueNDRangeKernel(launch_.kernel, cl::NullRange, launch_.items, launch_.group, nullptr,
                                &kernel_run_);
}

void DeviceStages::repeat() {
    queue_.enqueueNDRangeKernel(launch_.kernel, cl::NullRange, launch_.items, launch_.group);
}

StageTimes DeviceStages::run(const Stage& stage, const Raster& input, std::span<std::uint8_t> output) {
    enqueue(stage, input);
    const Raster shape = output_of(stage, input);
    cl::Event download;
    queue_.enqueueReadBufferRect(output_.buffer, CL_TRUE, Triple{}, Triple{}, region_of(shape), output_.pitch,
                                 0, shape.stride, 0, output.data(), nullptr, &download);
    return {duration_of(upload_), duration_of(kernel_run_), duration_of(download)};
}

DeviceStages::Launch DeviceStages::convolution(int kind, const Filter& shape, int limit,
                                               const Raster& input) {
    const std::size_t wanted = std::min(tuning_.group_size, widest_group);
    cl::Kernel& kernel = kernel_for(
        Source::convolve,
        fmt::format("-DKIND={} -DRADIUS={} -DCHANNELS={} -DIS_SEPARABLE={:d} -DGROUP_SIZE={} -DTILE_RUNS={} "
                    "-DTILE_ROWS={} -DITEM_ROWS={}",
                    kind, shape.size / 2, input.channels, shape.form == Filter::Form::separable, wanted,
                    convolved_runs, convolved_rows, convolved_rows_an_item));
    const std::size_t group = group_size_of(kernel);
    const std::size_t runs = input_.pitch / run_bytes;
    set_arguments(kernel, input_.buffer, output_.buffer, static_cast<cl_int>(runs),
                  static_cast<cl_int>(input.row_bytes()), input.size.height, limit);
    const auto tiles_down = static_cast<std::size_t>(divide_up(input.size.height, convolved_rows));
    return {kernel, {divide_up(runs, convolved_runs) * group, tiles_down}, {group, 1}};
}

// convolve.cl numbers the kinds as `FilterKind` does, and edges after them.
DeviceStages::Launch DeviceStages::launch_for(const Filter& filter, const Raster& input) {
    return convolution(static_cast<int>(filter.kind), filter, 0, input);
}

DeviceStages::Launch DeviceStages::launch_for(const Edges& edges, const Raster& input) {
    return convolution(static_cast<int>(FilterKind::sobel) + 1, Filter(), edges.above, input);
}

DeviceStages::Launch DeviceStages::launch_for(const Resize& resize, const Raster& input) {
    const std::size_t wanted =
        std::clamp(tuning_.group_size / run_bytes * run_bytes, run_bytes, widest_group);
    cl::Kernel& kernel = kernel_for(
        Source::resize, fmt::format("-DCHANNELS={} -DGROUP_SIZE={} -DITEM_ROWS={} -DWEIGHT_BITS={}",
                                    input.channels, wanted, resized_rows_an_item, weight_bits));
    const std::size_t group = group_size_of(kernel);
    if (group < run_bytes) throw DeviceError("its work-groups are too small for resizing");
    std::vector<cl_uint> places;
    add_places(resize.size.width, input.size.width, places);
    add_places(resize.size.height, input.size.height, places);
    const cl::Buffer table(programs_.context(), CL_MEM_READ_ONLY, places.size() * sizeof(cl_uint));
    queue_.enqueueWriteBuffer(table, CL_TRUE, 0, places.size() * sizeof(cl_uint), places.data());
    set_arguments(kernel, input_.buffer, output_.buffer, table,
                  static_cast<cl_int>(input_.pitch / sizeof(cl_uint)),
                  static_cast<cl_int>(output_.pitch / run_bytes), resize.size.width, resize.size.height);
    const auto groups_down = static_cast<std::size_t>(divide_up(resize.size.height, resized_rows_an_item));
    return {kernel,
            {round_up(static_cast<std::size_t>(resize.size.width), group), groups_down},
            {group, 1},
            table};
}

}  // namespace oresight::opencl
