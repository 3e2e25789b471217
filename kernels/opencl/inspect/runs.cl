// From a frame's bytes to a run of 16 pixels, and from that to its bits.

// ---- Loading

// Its pixels one after the other, or from a mosaic its blue, its green and its red.
typedef struct {
    uint4 a, b, c;
} Run;

INLINE uint4 load_16_bytes(global const uchar* restrict bytes) {
    return ((size_t)bytes & 15) == 0 ? *(global const uint4*)bytes : as_uint4(vload16(0, bytes));
}

// Every item of the group calls this together. One that wants no run passes -1.
INLINE Run load_run(global const uchar* restrict frame, int offset, local Tile* tile) {
#if !SHARES_LOADS
    if (offset < 0) return (Run){0, 0, 0};
    return (Run){load_16_bytes(frame + offset), load_16_bytes(frame + offset + 16),
                 load_16_bytes(frame + offset + 32)};
#else
    // Neighbouring items load neighbouring bytes for each other, since a bus is slow at scattered reads.
    const int item = get_local_id(0);
    tile->offsets[item] = offset;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint4 parts[3];
    for (int round = 0; round < 3; ++round) {
        const int part = round * GROUP_SIZE + item;
        const int start = tile->offsets[part / 3];
        parts[round] = start >= 0 ? load_16_bytes(frame + start + part % 3 * 16) : 0;
    }
    for (int round = 0; round < 3; ++round) tile->loaded[round * GROUP_SIZE + item] = parts[round];
    barrier(CLK_LOCAL_MEM_FENCE);
    return (Run){tile->loaded[3 * item], tile->loaded[3 * item + 1], tile->loaded[3 * item + 2]};
#endif
}

// The last run of a row may be short, and the bytes after it may not be ours.
INLINE Run load_short_run(global const uchar* restrict pixels, int count) {
    uchar copy[RUN_BYTES];
    for (int i = 0; i < RUN_BYTES; ++i) copy[i] = i < 3 * count ? pixels[i] : 0;
    return (Run){as_uint4(vload16(0, copy)), as_uint4(vload16(1, copy)), as_uint4(vload16(2, copy))};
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

// As `interpolated_at`.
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

// Lane 4 * i + j holds pixel 4 * j + i, the order that unpacking gives for free.
INLINE uint16 colours_of(Run run, const Job* job) {
#if IS_MOSAIC
#define LANES(plane) ((uint16)(plane, plane >> 8, plane >> 16, plane >> 24) & 0xffu)
    return LANES(run.a) | LANES(run.b) << 8 | LANES(run.c) << 16;
#endif
    const uint4 first = (uint4)(run.a.x, run.a.w, run.b.z, run.c.y);
    const uint4 second = (uint4)(run.a.y, run.b.x, run.b.w, run.c.z);
    const uint4 third = (uint4)(run.a.z, run.b.y, run.c.x, run.c.w);
    const uint16 colours =
        (uint16)(first, first >> 24 | second << 8, second >> 16 | third << 16, third >> 8) & 0xffffffu;
    if (job->is_rgb) return colours >> 16 | (colours & 0xff00u) | (colours & 0xffu) << 16;
    return colours;
}

// No byte of the run is larger than this, which is enough to dismiss a dark background.
INLINE uint ceiling_of(Run run) {
    const uint4 words = run.a | run.b | run.c;
    const uint word = words.x | words.y | words.z | words.w;
    const uint pair = word | word >> 16;
    return (pair | pair >> 8) & 255;
}

// ---- From colours to bits

#define LANE_BITS                                                                                            \
    (uint16)(0x1, 0x10, 0x100, 0x1000, 0x2, 0x20, 0x200, 0x2000, 0x4, 0x40, 0x400, 0x4000, 0x8, 0x80, 0x800, \
             0x8000)

// One bit for each pixel, from the result of a vector comparison.
uint bits_of(int16 truth) {
    const uint16 bits = as_uint16(truth) & LANE_BITS;
    const uint8 eight = bits.lo | bits.hi;
    const uint4 four = eight.lo | eight.hi;
    return four.x | four.y | four.z | four.w;
}

int16 in_range(uint16 colours, const Job* job, uint channel) {
    const uint low = job->box_low & channel;
    return (colours & channel) - low <= (job->box_high & channel) - low;
}

uint4 cube_words(global const uint* restrict cube, uint4 index) {
    return (uint4)(cube[index.x], cube[index.y], cube[index.z], cube[index.w]);
}

INLINE Planes look_up(uint wanted, Run run, global const uint* restrict cube, const Job* job) {
    const uchar4 low = as_uchar4(job->box_low);
    if (wanted == 0 || ceiling_of(run) < max(low.x, max(low.y, low.z))) return 0;
    const uint16 colours = colours_of(run, job);
    const int16 in_box =
        in_range(colours, job, 0xffu) & in_range(colours, job, 0xff00u) & in_range(colours, job, 0xff0000u);
    const uint candidates = wanted & bits_of(in_box);
    if (candidates == 0) return 0;
    // Pixels outside the box all read word 0, which costs less than a branch for each.
    const uint16 traded = (colours ^ colours >> 11) & 0xe0u;  // as the host's `place_of`
    const uint16 places = (colours ^ traded ^ traded << 11) * TABLE_BITS;
    const uint16 index = (places >> 5) & as_uint16(in_box);
    const uint16 words = (uint16)(cube_words(cube, index.s0123), cube_words(cube, index.s4567),
                                  cube_words(cube, index.s89ab), cube_words(cube, index.scdef));
    const uint16 entries = words >> (places & 31u);
    Planes planes = 0;
    UNROLL for (uint plane = 0; plane < TABLE_BITS; ++plane) {
        planes |= (Planes)(candidates & bits_of((entries >> plane & 1u) != 0u)) << RUN_PIXELS * plane;
    }
    return planes;
}

uint plane_of(Planes planes, int plane) {
    return planes >> RUN_PIXELS * plane & 0xffff;
}

// A bit at the first pixel of each cell, for a run and the one after.
uint cell_starts(int side) {
    return side == 1 ? 0xffffffff : side == 2 ? 0x55555555 : side == 4 ? 0x11111111 : 0x01010101;
}

INLINE uint cells_among(uint wanted, Run run, const Job* job) {
    if (wanted == 0 || (job->inversion == 0 && ceiling_of(run) <= job->threshold)) return 0;
    const uint16 values = (colours_of(run, job) >> (uint)job->sampled_shift & 255u) ^ job->inversion;
    return wanted & cell_starts(job->step) & bits_of(values > job->threshold);
}
