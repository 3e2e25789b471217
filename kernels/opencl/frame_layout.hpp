#pragma once

#include "kernels/image.hpp"
#include "kernels/opencl/api.hpp"

namespace oresight::opencl {

/// `Frame` in mosaic.cl has the same members in the same order, and explains them.
struct FrameLayout {
    /// The frame's rows lie in the host's order, `pitch` apart from `offset` on.
    FrameLayout(const ImageView& frame, std::size_t offset, std::size_t pitch)
        : top_row(static_cast<cl_int>(offset) +
                  (frame.stride < 0 ? frame.size.height - 1 : 0) * static_cast<cl_int>(pitch)),
          stride(static_cast<cl_int>(pitch) * (frame.stride < 0 ? -1 : 1)),
          width(frame.size.width),
          height(frame.size.height),
          red(frame.bayer ? frame.bayer->red_x + 2 * frame.bayer->red_y : -1) {}

    cl_int top_row;
    cl_int stride;
    cl_int width;
    cl_int height;
    cl_int red;
};

}  // namespace oresight::opencl
