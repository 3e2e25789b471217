// Box, Gaussian and Sobel filters, and edges, in OpenCL C 1.2.
//
// An image is rows of bytes, in which a pixel's neighbour is CHANNELS bytes away. Rows start on 16-byte
// boundaries. A work-group copies a tile into local memory, and a work-item then makes 16 bytes of
// ITEM_ROWS rows. Sums are kept two to a word, which halves the arithmetic on a GPU.
//
// The host defines KIND, RADIUS, CHANNELS, IS_SEPARABLE, GROUP_SIZE, TILE_RUNS, TILE_ROWS and ITEM_ROWS.

// After the kinds in smoothing.cl.
#define SOBEL 2
#define EDGES 3

#define RUN_BYTES 16
// A tile also holds one run to either side, and RADIUS rows above and below.
#define TILE_PITCH (TILE_RUNS + 2)
#define HELD_ROWS (TILE_ROWS + 2 * RADIUS)
#define HELD_RUNS (HELD_ROWS * TILE_PITCH)

// A run's even bytes, then its odd ones, in 16 bits each.
typedef uint8 Lanes;
#define IN_BOTH_LANES 0x10001u

// A negative weight borrows from the next lane, which adding this to the finished sum makes good.
#define BIAS 0x4000

INLINE int smoothing(int tap) {
    return weight_of(KIND, RADIUS, tap);
}

INLINE int slope(int tap) {
    return tap == 0 ? 0 : (tap > 0 ? 1 : -1) * (abs(tap) == RADIUS ? 1 : 2);
}

// ---- The tile

INLINE void load_tile(global const uint4* restrict image, int pitch, int height, local uint4* tile) {
    const int first_run = (int)get_group_id(0) * TILE_RUNS - 1;
    const int first_row = (int)get_group_id(1) * TILE_ROWS - RADIUS;
    UNROLL_ON_GPU
    for (int done = 0; done < HELD_RUNS; done += GROUP_SIZE) {
        const int place = done + get_local_id(0);
        const int y = clamp(first_row + place / TILE_PITCH, 0, height - 1);
        const uint4 run = image[y * pitch + clamp(first_run + place % TILE_PITCH, 0, pitch - 1)];
        if (place < HELD_RUNS) tile[place] = run;
    }
}

INLINE void replicate_sides(int row_bytes, local uint4* tile) {
    const int start = RUN_BYTES - (int)get_group_id(0) * TILE_RUNS * RUN_BYTES, end = start + row_bytes;
    for (int row = get_local_id(0); row < HELD_ROWS; row += GROUP_SIZE) {
        local uchar* bytes = (local uchar*)(tile + row * TILE_PITCH);
        for (int i = 0; i < RADIUS * CHANNELS; ++i) {
            if (start > 0) bytes[start - RADIUS * CHANNELS + i] = bytes[start + i % CHANNELS];
            if (end + i < TILE_PITCH * RUN_BYTES) bytes[end + i] = bytes[end - CHANNELS + i % CHANNELS];
        }
    }
}

// ---- Sums

// A run between its two neighbours.
typedef struct {
    uint words[12];
} Window;

INLINE Window window_at(local const uint4* run) {
    const uint4 a = run[-1], b = run[0], c = run[1];
    return (Window){{a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w, c.x, c.y, c.z, c.w}};
}

// Bytes `at` and `at + 2` of the window.
INLINE uint two_bytes(const Window* window, int at) {
    const int word = at / 4, shift = at % 4 * 8;
    const uint beyond = shift > 8 ? window->words[word + 1] << (32 - shift) : 0;
    return (window->words[word] >> shift | beyond) & 255 * IN_BOTH_LANES;
}

INLINE uint4 every_other_byte(const Window* window, int at) {
    return (uint4)(two_bytes(window, at), two_bytes(window, at + 4), two_bytes(window, at + 8),
                   two_bytes(window, at + 12));
}

// Only Sobel needs the second.
typedef struct {
    Lanes first, second;
} Sums;

// Adds a row's neighbours, smoothed across to the first sum and by their slope to the second.
INLINE void add_row(local const uint4* run, int first_weight, int second_weight, Sums* sums) {
    const Window window = window_at(run);
    UNROLL
    for (int tap = -RADIUS; tap <= RADIUS; ++tap) {
        const int at = RUN_BYTES + tap * CHANNELS;
        const Lanes pixels = (Lanes)(every_other_byte(&window, at), every_other_byte(&window, at + 1));
        sums->first += pixels * (uint)(first_weight * smoothing(tap));
        sums->second += pixels * (uint)(second_weight * slope(tap));
    }
}

INLINE int first_weight(int tap) {
    return KIND >= SOBEL ? slope(tap) : smoothing(tap);
}

// ---- From sums to bytes

// The size of a signed sum.
INLINE Lanes magnitude(Lanes sum) {
    const Lanes biased = sum + BIAS * IN_BOTH_LANES;
    const Lanes is_negative = ~biased / BIAS & IN_BOTH_LANES;
    return (biased ^ is_negative * (BIAS - 1) ^ (biased & BIAS * IN_BOTH_LANES)) + is_negative;
}

// 255 in the lanes that hold more than `limit`, else 0.
INLINE Lanes where_above(Lanes lanes, uint limit) {
    return ((lanes + (0x7fff - limit) * IN_BOTH_LANES) >> 15 & IN_BOTH_LANES) * 255;
}

INLINE Lanes finish(Sums sums, uint limit) {
    if (KIND == GAUSSIAN) return (sums.first + (IN_BOTH_LANES << (4 * RADIUS - 1))) >> 4 * RADIUS;
    if (KIND == BOX) {
        const uint total = total_weight(KIND, RADIUS);
        return ROUNDED_MEAN(sums.first & 0xffff, total) | ROUNDED_MEAN(sums.first >> 16, total) << 16;
    }
    const Lanes gradient = magnitude(sums.first) + magnitude(sums.second);
    return KIND == EDGES ? where_above(gradient, limit) : gradient | where_above(gradient, 255);
}

INLINE uint4 bytes_of(Lanes lanes) {
    return (lanes.lo & 255 * IN_BOTH_LANES) | (lanes.hi & 255 * IN_BOTH_LANES) << 8;
}

// All ones in the bytes of a run that are in neither the first column nor the last.
INLINE uint4 inner_columns(int run, int row_bytes) {
    const int4 last = row_bytes - 1 - run * RUN_BYTES - (int4)(0, 4, 8, 12);
    uint4 kept = ~(as_uint4(as_uint4(last) < 4) & (uint4)255 << as_uint4(last) * 8);
    if (run == 0) kept.x &= ~255u;
    return kept;
}

// `pitch` is in runs, and the same for both images.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void convolve(
    global const uint4* restrict image, global uint4* restrict output, int pitch, int row_bytes, int height,
    uint limit) {
    local uint4 tile[HELD_RUNS];
    load_tile(image, pitch, height, tile);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_group_id(0) == 0 || get_group_id(0) + 2 >= get_num_groups(0)) replicate_sides(row_bytes, tile);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int task = get_local_id(0); task < TILE_RUNS * TILE_ROWS / ITEM_ROWS; task += GROUP_SIZE) {
        const int column = task % TILE_RUNS, top = task / TILE_RUNS * ITEM_ROWS;
        const int run = get_group_id(0) * TILE_RUNS + column;
        local const uint4* runs = tile + top * TILE_PITCH + column + 1;
#if IS_SEPARABLE
        Sums across[ITEM_ROWS + 2 * RADIUS];
        UNROLL
        for (int row = 0; row < ITEM_ROWS + 2 * RADIUS; ++row) {
            across[row] = (Sums){0, 0};
            add_row(runs + row * TILE_PITCH, 1, 1, across + row);
        }
#endif
        UNROLL
        for (int row = 0; row < ITEM_ROWS; ++row) {
            Sums sums = {0, 0};
            UNROLL
            for (int tap = -RADIUS; tap <= RADIUS; ++tap) {
#if IS_SEPARABLE
                sums.first += across[row + RADIUS + tap].first * (uint)first_weight(tap);
                sums.second += across[row + RADIUS + tap].second * (uint)smoothing(tap);
#else
                add_row(runs + (row + RADIUS + tap) * TILE_PITCH, first_weight(tap), smoothing(tap), &sums);
#endif
            }
            const int y = get_group_id(1) * TILE_ROWS + top + row;
            uint4 bytes = bytes_of(finish(sums, limit));
            if (KIND == EDGES) bytes &= y == 0 || y == height - 1 ? 0 : inner_columns(run, row_bytes);
            if (run < pitch && y < height) output[y * pitch + run] = bytes;
        }
    }
}
