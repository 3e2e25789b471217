// One item takes the swatches of a run's cells, as `swatch_at` in swatch.hpp does.

// Of four blocks of 2x2 pixels. Blue and red are summed in the two halves of one word.
typedef struct {
    uint4 blue_and_red, green, grain;
} Blocks;

INLINE Blocks sum_blocks(uint4 a, uint4 b, uint4 c, uint4 d) {
    const uint16 colours = (uint16)(a, b, c, d);
    const uint16 outer = colours & 0xff00ffu, green = colours >> 8 & 0xffu;
    return (Blocks){outer.s0123 + outer.s4567 + outer.s89ab + outer.scdef,
                    green.s0123 + green.s4567 + green.s89ab + green.scdef,
                    abs_diff(green.s0123, green.s4567) + abs_diff(green.s89ab, green.scdef) +
                        abs_diff(green.s0123, green.s89ab) + abs_diff(green.s4567, green.scdef)};
}

INLINE uint4 swatches_of(Blocks sums, uint step) {
    const uint shift = step / 2 + 1;
    return ((sums.blue_and_red + step * 0x10001u) >> shift & 0xff00ffu) | (sums.green + step) >> shift << 8 |
           min((sums.grain + step / 4) >> step / 4, (uint4)255) << 24;
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void swatches(
    global const uchar* restrict bytes, const Frame frame, int step, global uint* taken) {
    const int run = get_global_id(0), row = get_global_id(1);
    const int columns = frame.width / step, first = run * RUN_PIXELS / step;
    if (first >= columns || row >= frame.height / step) return;
    uint16 above = 0, below = 0;
    for (int y = row * step + step / 2 - 1; y <= row * step + step / 2; ++y) {
        above = below;
        below = frame.filter_radius != 0 ? colours_of_planes(smooth_run(bytes, frame, run, y))
                                         : unfiltered_run(bytes, frame, run, y);
    }
    const Blocks left = sum_blocks(above.s0123, above.s4567, below.s0123, below.s4567);
    const Blocks right = sum_blocks(above.s89ab, above.scdef, below.s89ab, below.scdef);
    uint own[8];
    if (step == 2) {
        vstore8(((uint8)(swatches_of(left, 2), swatches_of(right, 2))).s04152637, 0, own);
    } else {
        const Blocks both = {left.blue_and_red + right.blue_and_red, left.green + right.green,
                             left.grain + right.grain};
        vstore4(swatches_of(both, 4), 0, own);
    }
    for (int i = 0; i < min(RUN_PIXELS / step, columns - first); ++i)
        taken[row * columns + first + i] = own[i];
}
