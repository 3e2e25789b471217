#include "kernels/opencl/cell_buffer.hpp"

#include <numeric>

#include "kernels/opencl/tuning.hpp"

namespace oresight::opencl {
namespace {

/// `ListedCount` in inspect/cells.cl is the same.
struct ListedCount {
    cl_uint row;
    CellCount count;
};
// A word of solid cells takes the room of one count.
static_assert(sizeof(ListedCount) == sizeof(std::uint64_t));

int solid_rows(const Inspection& inspection) {
    return inspection.side == Side::front
               ? divide_up(inspection.frame.size.height, inspection.model->sampling.step)
               : 0;
}

Rows<CellCount> sorted_by_row(std::span<const ListedCount> listed, int rows) {
    std::vector<std::uint32_t> next(static_cast<std::size_t>(rows));
    for (const ListedCount& entry : listed) {
        if (entry.row >= next.size()) throw DeviceError("it listed a cell outside the frame");
        ++next[entry.row];
    }
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    std::vector<CellCount> counts(listed.size());
    for (const ListedCount& entry : listed) counts[next[entry.row]++] = entry.count;
    return {std::move(counts), std::move(next)};
}

}  // namespace

std::size_t CellBuffer::bytes() const {
    return (static_cast<std::size_t>(layout_.counts_first) + layout_.room) * sizeof(ListedCount);
}

CellBuffer::Layout CellBuffer::prepare(const Inspection& inspection) {
    const int words = divide_up(inspection.frame.size.width, 64);
    layout_.solid_pitch = words * 64 / run_pixels;
    layout_.counts_first = words * solid_rows(inspection);
    if (bytes() > capacity_) {
        const std::size_t capacity = bytes() + bytes() / 2;
        host_ = memory_.allocate(capacity);
        device_ = cl::Buffer(context_, CL_MEM_WRITE_ONLY, capacity);
        capacity_ = capacity;
    }
    return layout_;
}

void CellBuffer::enqueue_read(cl::CommandQueue& queue) {
    queue.enqueueReadBuffer(device_, CL_FALSE, 0, bytes(), host_.get());
}

std::optional<Cells> CellBuffer::unpack(const Inspection& inspection, std::uint32_t listed) {
    const bool fitted = listed <= layout_.room;
    layout_.room = std::max({least_room, listed + listed / 4, layout_.room - layout_.room / 32});
    if (!fitted) return std::nullopt;

    Cells cells;
    const auto words = static_cast<std::size_t>(layout_.solid_pitch * run_pixels / 64);
    const auto* solid = reinterpret_cast<const std::uint64_t*>(host_.get());
    for (int row = solid_rows(inspection); row > 0; --row, solid += words) {
        cells.add_solid_row({solid, words}, inspection.model->sampling.step);
    }
    cells.counts = sorted_by_row({reinterpret_cast<const ListedCount*>(solid), listed},
                                 divide_up(inspection.frame.size.height, inspection.grid().value().side));
    return cells;
}

}  // namespace oresight::opencl
