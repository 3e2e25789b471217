#pragma once

#include "kernels/opencl/frame_memory.hpp"

namespace oresight::opencl {

/// Where the inspection's kernel adds up its frames' totals, as inspect/tile.cl lays them out, and their way
/// back to the host. Two buffers take turns, so that one launch can clear the other for the next.
class TotalsBuffer {
public:
    /// One frame's part.
    struct Layout {
        cl_int first = 0;
        cl_int columns = 0;
    };

    TotalsBuffer(const cl::Context& context, FrameMemory& memory);

    /// Takes the other buffer, for a launch of up to two frames.
    void turn();
    Layout add_frame(const Inspection& inspection);

    [[nodiscard]] const cl::Buffer& on_device() const { return device_; }
    [[nodiscard]] const cl::Buffer& to_clear() const { return last_; }
    [[nodiscard]] cl_int words_to_clear() const { return last_words_; }
    [[nodiscard]] std::span<std::uint8_t> on_host() const;

    // Once they are on the host.
    [[nodiscard]] Measurement measurement(Layout frame) const;
    [[nodiscard]] std::uint32_t listed_counts(Layout frame) const;

private:
    [[nodiscard]] const cl_uint* words_of(Layout frame) const;

    cl::Buffer device_;
    cl::Buffer last_;
    cl_int words_ = 0;
    cl_int last_words_ = 0;
    HostMemory host_;
};

}  // namespace oresight::opencl
