// From a frame's bytes to a run of 16 pixels.

#define RUN_PIXELS 16
#define RUN_BYTES 48

// The host's `FrameLayout` has the same members in the same order.
typedef struct {
    int top_row;  // byte offset in the frame's buffer
    int stride;
    int width;
    int height;
    int is_rgb;
    int red;  // red's column in the pattern, plus twice its row; or -1 where the frame is in colour
    int filter_kind;
    int filter_radius;  // 0 where there is no prefilter
} Frame;

// Its pixels one after the other, or in planes: its blue, its green and its red.
typedef struct {
    uint4 a, b, c;
} Run;

INLINE uint4 load_16_bytes(global const uchar* restrict bytes) {
    return ((size_t)bytes & 15) == 0 ? *(global const uint4*)bytes : as_uint4(vload16(0, bytes));
}

INLINE Run load_run(global const uchar* restrict pixels) {
    return (Run){load_16_bytes(pixels), load_16_bytes(pixels + 16), load_16_bytes(pixels + 32)};
}

// The last run of a row may be short, and the bytes after it may not be ours. Its last pixel fills it up.
INLINE Run load_short_run(global const uchar* restrict pixels, int count) {
    uchar copy[RUN_BYTES];
    for (int i = 0; i < RUN_BYTES; ++i) copy[i] = pixels[3 * min(i / 3, count - 1) + i % 3];
    return (Run){as_uint4(vload16(0, copy)), as_uint4(vload16(1, copy)), as_uint4(vload16(2, copy))};
}

// Colours are packed as on the host. Lane 4 * i + j holds pixel 4 * j + i, the order that unpacking gives for
// free.
INLINE uint16 colours_of_pixels(Run run, Frame frame) {
    const uint4 first = (uint4)(run.a.x, run.a.w, run.b.z, run.c.y);
    const uint4 second = (uint4)(run.a.y, run.b.x, run.b.w, run.c.z);
    const uint4 third = (uint4)(run.a.z, run.b.y, run.c.x, run.c.w);
    const uint16 colours =
        (uint16)(first, first >> 24 | second << 8, second >> 16 | third << 16, third >> 8) & 0xffffffu;
    if (frame.is_rgb) return colours >> 16 | (colours & 0xff00u) | (colours & 0xffu) << 16;
    return colours;
}

INLINE uint16 lanes_of(uint4 plane) {
    return (uint16)(plane, plane >> 8, plane >> 16, plane >> 24) & 0xffu;
}

INLINE uint4 plane_of_lanes(uint16 levels) {
    return levels.s0123 | levels.s4567 << 8 | levels.s89ab << 16 | levels.scdef << 24;
}

INLINE uint16 colours_of_planes(Run run) {
    return lanes_of(run.a) | lanes_of(run.b) << 8 | lanes_of(run.c) << 16;
}
