#include "kernels/opencl/tuning.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace oresight::opencl {
namespace {

TunedFor kind_of(const cl::Device& device) {
    constexpr cl_uint nvidia = 0x10de;
    if ((device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0) return TunedFor::processor;
    return device.getInfo<CL_DEVICE_VENDOR_ID>() == nvidia ? TunedFor::nvidia : TunedFor::gpu;
}

}  // namespace

Tuning::Tuning(const cl::Device& device, bool reads_host_memory, std::optional<TunedFor> forced)
    : reads_in_place(reads_host_memory),
      compute_units(static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>())) {
    const TunedFor kind = forced.value_or(kind_of(device));
    is_processor = kind == TunedFor::processor;
    // From its own memory a GPU is bound by latency, so where groups can be large, each item takes one run.
    const bool takes_large_groups = !reads_in_place && kind == TunedFor::nvidia;
    // A processor runs a group's items in turn, so with one item it reads a tile in order.
    const std::size_t wanted = is_processor ? 1 : takes_large_groups ? 896 : 256;
    group_size = std::min(wanted, device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>());
}

int Tuning::tile_rows(int frame_height, int step) const {
    // Tall tiles read fewer rows twice, which counts on a bus. Otherwise each compute unit gets one.
    if (reads_in_place) return max_tile_rows;
    return std::min(round_up(divide_up(frame_height, compute_units), std::max(step, 4)), max_tile_rows);
}

std::string Tuning::definitions() const {
    return fmt::format("-DTILE_RUNS={} -DMAX_TILE_ROWS={} -DGROUP_SIZE={} -DSHARES_LOADS={:d}", tile_runs,
                       max_tile_rows, group_size, reads_in_place && !is_processor);
}

}  // namespace oresight::opencl
