#include "kernels/opencl/tuning.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace oresight::opencl {
namespace {

TunedFor kind_of(const cl::Device& device, bool reads_host_memory) {
    constexpr cl_uint nvidia = 0x10de;
    if ((device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0) return TunedFor::processor;
    if (reads_host_memory) return TunedFor::gpu_on_host_memory;
    return device.getInfo<CL_DEVICE_VENDOR_ID>() == nvidia ? TunedFor::nvidia : TunedFor::gpu;
}

std::size_t best_group_size(TunedFor kind) {
    // A processor runs a group's items in turn, so with one item it reads a tile in order.
    if (kind == TunedFor::processor) return 1;
    // From its own memory a GPU is bound by latency, so where groups can be large, each item takes one run.
    return kind == TunedFor::nvidia ? 896 : 256;
}

}  // namespace

Tuning::Tuning(const cl::Device& device, bool reads_host_memory, std::optional<TunedFor> forced)
    : kind(forced.value_or(kind_of(device, reads_host_memory))),
      reads_in_place(reads_host_memory),
      compute_units(static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>())),
      group_size(std::min(best_group_size(kind), device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>())) {}

int Tuning::tile_rows(int rows, int step) const {
    // Tall tiles read fewer rows twice, which counts on a bus. Otherwise each compute unit gets one.
    if (reads_in_place) return max_tile_rows;
    return std::min(round_up(divide_up(rows, compute_units), std::max(step, 4)), max_tile_rows);
}

std::string Tuning::definitions(Variant variant) const {
    return fmt::format(
        "-DTILE_RUNS={} -DMAX_TILE_ROWS={} -DGROUP_SIZE={} -DSHARES_LOADS={:d} -DTABLE_BITS={} "
        "-DLISTS_CELLS={:d} -DPIXELS={}",
        variant.tile_runs(), max_tile_rows, group_size, kind == TunedFor::gpu_on_host_memory,
        variant.table_bits, variant.lists_cells, static_cast<int>(variant.pixels));
}

}  // namespace oresight::opencl
