// A run's colours under a recipe's prefilter, straight from the frame's bytes.

// The frame's borders are replicated.
INLINE uint unfiltered_pixel(global const uchar* restrict bytes, Frame frame, int x, int y) {
    x = clamp(x, 0, frame.width - 1);
    const int3 stored = frame.red >= 0 ? interpolated_at(bytes, frame, x, y)
                                       : convert_int3(vload3(x, bytes + (frame.top_row + y * frame.stride)));
    const int3 colour = frame.is_rgb ? stored.zyx : stored;
    return colour.x | colour.y << 8 | colour.z << 16;
}

INLINE uint16 unfiltered_run(global const uchar* restrict bytes, Frame frame, int run, int y) {
    if (frame.red >= 0) return colours_of_planes(interpolate_run(bytes, frame, run, y));
    global const uchar* pixels = bytes + (frame.top_row + y * frame.stride + run * RUN_BYTES);
    const int count = frame.width - run * RUN_PIXELS;
    return colours_of_pixels(count < RUN_PIXELS ? load_short_run(pixels, count) : load_run(pixels), frame);
}

// Sums down a run's columns, and down those beside it: two to its left, then two to its right.
typedef struct {
    uint16 own;
    uint4 beside;
} Columns;

INLINE uint16 left_neighbours(uint16 lanes, uint outside) {
    return (uint16)(outside, lanes.scde, lanes.s0123, lanes.s4567, lanes.s89ab);
}

INLINE uint16 right_neighbours(uint16 lanes, uint outside) {
    return (uint16)(lanes.s4567, lanes.s89ab, lanes.scdef, lanes.s123, outside);
}

INLINE uint16 sum_across(Columns columns, Frame frame) {
    const int kind = frame.filter_kind, radius = frame.filter_radius;
    const uint16 left = left_neighbours(columns.own, columns.beside.y);
    const uint16 right = right_neighbours(columns.own, columns.beside.z);
    const uint16 sums =
        columns.own * weight_of(kind, radius, 0) + (left + right) * weight_of(kind, radius, 1);
    if (radius == 1) return sums;
    return sums + left_neighbours(left, columns.beside.x) + right_neighbours(right, columns.beside.w);
}

// In planes. Blue and red are summed in the two halves of one word.
INLINE Run smooth_run(global const uchar* restrict bytes, Frame frame, int run, int y) {
    const int kind = frame.filter_kind, radius = frame.filter_radius;
    Columns outer = {0, 0}, green = {0, 0};
    for (int tap = -radius; tap <= radius; ++tap) {
        const int row = clamp(y + tap, 0, frame.height - 1);
        const uint16 own = unfiltered_run(bytes, frame, run, row);
        uint4 beside = 0;
        for (int reach = radius; reach > 0; --reach) {
            beside = (uint4)(beside.y, unfiltered_pixel(bytes, frame, run * RUN_PIXELS - reach, row),
                             unfiltered_pixel(bytes, frame, run * RUN_PIXELS + RUN_PIXELS - 1 + reach, row),
                             beside.z);
        }
        const uint weight = weight_of(kind, radius, tap);
        outer.own += (own & 0xff00ffu) * weight;
        outer.beside += (beside & 0xff00ffu) * weight;
        green.own += (own >> 8 & 0xffu) * weight;
        green.beside += (beside >> 8 & 0xffu) * weight;
    }
    const uint16 blue_and_red = sum_across(outer, frame);
    const uint total = total_weight(kind, radius);
    return (Run){plane_of_lanes(ROUNDED_MEAN(blue_and_red & 0xffffu, total)),
                 plane_of_lanes(ROUNDED_MEAN(sum_across(green, frame), total)),
                 plane_of_lanes(ROUNDED_MEAN(blue_and_red >> 16, total))};
}
