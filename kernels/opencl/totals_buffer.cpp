#include "kernels/opencl/totals_buffer.hpp"

#include <algorithm>
#include <utility>

namespace oresight::opencl {
namespace {

enum Word : cl_int { sum_word, area_word, listed_word, tops_word };

constexpr std::size_t most_words = 2 * (tops_word + 2 * std::size_t{max_frame_side});

cl::Buffer zeroed_totals(const cl::Context& context) {
    std::vector<cl_uint> zeros(most_words);
    return {context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, zeros.size() * sizeof(cl_uint), zeros.data()};
}

}  // namespace

TotalsBuffer::TotalsBuffer(const cl::Context& context, FrameMemory& memory)
    : device_(zeroed_totals(context)),
      last_(zeroed_totals(context)),
      host_(memory.allocate(most_words * sizeof(cl_uint))) {}

void TotalsBuffer::turn() {
    std::swap(device_, last_);
    last_words_ = std::exchange(words_, 0);
}

TotalsBuffer::Layout TotalsBuffer::add_frame(const Inspection& inspection) {
    const int columns = inspection.side == Side::front
                            ? divide_up(inspection.frame.size.width, inspection.model->sampling.step)
                            : 0;
    return {std::exchange(words_, words_ + tops_word + 2 * columns), columns};
}

std::span<std::uint8_t> TotalsBuffer::on_host() const {
    return {host_.get(), static_cast<std::size_t>(words_) * sizeof(cl_uint)};
}

const cl_uint* TotalsBuffer::words_of(Layout frame) const {
    return reinterpret_cast<const cl_uint*>(host_.get()) + frame.first;
}

Measurement TotalsBuffer::measurement(Layout frame) const {
    constexpr cl_uint lowest_row = 65535;
    const cl_uint* words = words_of(frame);
    const cl_uint* tops = words + tops_word;
    cl_uint longest = lowest_row;
    for (int x = 0; x < frame.columns; ++x) longest = std::max(longest, tops[x] + tops[frame.columns + x]);
    return {.sum = words[sum_word], .area = words[area_word], .span = longest - lowest_row};
}

std::uint32_t TotalsBuffer::listed_counts(Layout frame) const {
    return words_of(frame)[listed_word];
}

}  // namespace oresight::opencl
