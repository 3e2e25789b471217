#pragma once

#include "kernels/opencl/api.hpp"

namespace oresight::opencl {

/// `Frame` in pixels/frame.cl has the same members in the same order, and explains them.
struct FrameLayout {
    /// The frame's bytes lie as on the host, from `offset` on.
    FrameLayout(const ImageView& frame, std::size_t offset, const std::optional<Filter>& prefilter)
        : top_row(static_cast<cl_int>(offset) + static_cast<cl_int>(frame.top_row - frame.bytes().data())),
          stride(static_cast<cl_int>(frame.stride)),
          width(frame.size.width),
          height(frame.size.height),
          is_rgb(frame.order == ChannelOrder::rgb ? 1 : 0),
          red(frame.bayer ? frame.bayer->red_x + 2 * frame.bayer->red_y : -1),
          filter_kind(prefilter ? static_cast<cl_int>(prefilter->kind) : 0),
          filter_radius(prefilter ? prefilter->size / 2 : 0) {}

    cl_int top_row;
    cl_int stride;
    cl_int width;
    cl_int height;
    cl_int is_rgb;
    cl_int red;
    cl_int filter_kind;
    cl_int filter_radius;
};

}  // namespace oresight::opencl
