// From a run of 16 pixels to its bits.

// ---- Loading

// Every item of the group calls this together. One that wants no run passes -1.
INLINE Run load_together(global const uchar* restrict frame, int offset, local Tile* tile) {
#if !SHARES_LOADS
    return offset < 0 ? (Run){0, 0, 0} : load_run(frame + offset);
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

INLINE uint16 colours_of(Run run, const Job* job) {
    return PIXELS == STORED ? colours_of_pixels(run, job->frame) : colours_of_planes(run);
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
