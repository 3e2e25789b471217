// Bilinear interpolation of a Bayer mosaic, as `ImageView::colour_at` does it.

// Blue, green and red.
INLINE int3 interpolated_at(global const uchar* restrict bytes, Frame frame, int x, int y) {
    x = clamp(x, 1, frame.width - 2);
    y = clamp(y, 1, frame.height - 2);
    global const uchar* centre = bytes + (frame.top_row + y * frame.stride + x);
    global const uchar* above = centre - frame.stride;
    global const uchar* below = centre + frame.stride;
    const int across = centre[-1] + centre[1], down = *above + *below;
    const int diagonal = above[-1] + above[1] + below[-1] + below[1];
    const bool is_red_row = (y & 1) == frame.red >> 1;
    const int3 on_blue_row = ((x & 1) == (frame.red & 1)) != is_red_row
                                 ? (int3)((across + 1) >> 1, *centre, (down + 1) >> 1)
                                 : (int3)(*centre, (across + down + 2) >> 2, (diagonal + 2) >> 2);
    return is_red_row ? on_blue_row.zyx : on_blue_row;
}

// A row's 16 bytes from there on, with those to their left and to their right.
typedef struct {
    uchar16 left, centre, right;
} Neighbours;

INLINE Neighbours load_neighbours(global const uchar* restrict bytes, bool is_first) {
    const uchar16 own = as_uchar16(load_16_bytes(bytes));
    return (Neighbours){(uchar16)(bytes[is_first ? 0 : -1], own.s012, own.s3456, own.s789a, own.sbcde), own,
                        (uchar16)(own.s1234, own.s5678, own.s9abc, own.sdef, bytes[16])};
}

// Four bytes at a time, each rounded up.
INLINE uint4 mean_of_two(uint4 a, uint4 b) {
    return (a | b) - ((a ^ b) >> 1 & 0x7f7f7f7fu);
}

// Averaging twice rounds up twice, which is once too often just where this finds it.
INLINE uint4 mean_of_four(uint4 a, uint4 b, uint4 c, uint4 d) {
    const uint4 first = mean_of_two(a, b), second = mean_of_two(c, d);
    return mean_of_two(first, second) - (((a ^ b) | (c ^ d)) & (first ^ second) & 0x01010101u);
}

// A row's last run has no pixel to its right, and may be short.
INLINE Run interpolate_last_run(global const uchar* restrict bytes, Frame frame, int left, int y) {
    uchar blue[RUN_PIXELS], green[RUN_PIXELS], red[RUN_PIXELS];
    for (int i = 0; i < RUN_PIXELS; ++i) {
        const int3 colour = interpolated_at(bytes, frame, left + i, y);
        blue[i] = colour.x;
        green[i] = colour.y;
        red[i] = colour.z;
    }
    return (Run){as_uint4(vload16(0, blue)), as_uint4(vload16(0, green)), as_uint4(vload16(0, red))};
}

INLINE uint4 with_first_as_second(uint4 bytes) {
    return (uint4)((bytes.x & 0xffffff00u) | (bytes.x >> 8 & 0xffu), bytes.yzw);
}

// As `interpolated_at`, in planes.
INLINE Run interpolate_run(global const uchar* restrict bytes, Frame frame, int run, int y) {
    if ((run + 1) * RUN_PIXELS >= frame.width) return interpolate_last_run(bytes, frame, run * RUN_PIXELS, y);
    y = clamp(y, 1, frame.height - 2);
    global const uchar* start = bytes + (frame.top_row + y * frame.stride + run * RUN_PIXELS);
    const Neighbours above = load_neighbours(start - frame.stride, run == 0);
    const Neighbours here = load_neighbours(start, run == 0);
    const Neighbours below = load_neighbours(start + frame.stride, run == 0);
    const uint4 centre = as_uint4(here.centre), left = as_uint4(here.left), right = as_uint4(here.right);
    const uint4 up = as_uint4(above.centre), down = as_uint4(below.centre);
    const uint4 diagonal = mean_of_four(as_uint4(above.left), as_uint4(above.right), as_uint4(below.left),
                                        as_uint4(below.right));

    const bool is_red_row = (y & 1) == frame.red >> 1;
    const uint4 greens = (frame.red & 1) == is_red_row ? 0x00ff00ffu : 0xff00ff00u;
    const uint4 own = bitselect(centre, mean_of_two(left, right), greens);
    const uint4 other = bitselect(diagonal, mean_of_two(up, down), greens);
    const Run colours = {is_red_row ? other : own,
                         bitselect(mean_of_four(left, right, up, down), centre, greens),
                         is_red_row ? own : other};
    if (run > 0) return colours;
    return (Run){with_first_as_second(colours.a), with_first_as_second(colours.b),
                 with_first_as_second(colours.c)};
}
