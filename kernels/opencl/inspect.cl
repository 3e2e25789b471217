// The fused inspection, in OpenCL C 1.2; docs/architecture.md explains the method.
//
// A work-group takes a tile of the frame and keeps it as bit rows in local memory. A work-item takes a
// run of 16 pixels at a time. The host's `Tuning` defines TILE_RUNS, MAX_TILE_ROWS, GROUP_SIZE and
// SHARES_LOADS, and its model TABLE_BITS and LISTS_CELLS, and its frame IS_MOSAIC.
// No loop here leaves early: PoCL 3.1 miscompiles that between barriers.

#define RUN_PIXELS 16
#define RUN_BYTES 48
// A tile also holds one run to either side, and one row above and below.
#define TILE_PITCH (TILE_RUNS + 2)

// The host's `Job` has the same members in the same order.
typedef struct {
    Frame frame;
    int is_rgb;
    int tile_rows;
    uint box_low;  // the cube's bounding box, as packed colours
    uint box_high;
    int step;  // 0 where presence is not measured
    int sampled_shift;
    uint inversion;  // 255 turns "below" into "above"
    uint threshold;
    int mask_first;  // in runs
    int mask_pitch;  // 0 where there is no mask
    int mask_row_shift;
    int mask_sums;
    int used_totals;  // how many of `next_totals` are not zero
    int classes;
    int cell_side;
    int cell_offset;  // by how many pixels the leftmost cell is narrower
    int is_mirrored;
    int solid_pitch;   // in runs
    int counts_first;  // in counts
    uint room;         // for so many counts
} Job;

// Where `totals` keeps its numbers. A word for each column of the grid follows.
enum { SUM, AREA, SPAN, LISTED, COLUMNS };

// The table's entries for a run, as 16 bits for each of their bit planes.
#if TABLE_BITS == 4
typedef ulong Planes;
#else
typedef uint Planes;
#endif

typedef struct {
    ushort hit_rows[(MAX_TILE_ROWS + 2) * TILE_PITCH];
    ushort cell_rows[(MAX_TILE_ROWS + 1) * TILE_PITCH];
#if TABLE_BITS > 1
    Planes planes[(MAX_TILE_ROWS + 2) * TILE_PITCH];
#endif
    uint solid_columns[TILE_PITCH];
    uint totals[COLUMNS];
    uint has_hits;
#if SHARES_LOADS
    int offsets[GROUP_SIZE];
    uint4 loaded[3 * GROUP_SIZE];
#endif
} Tile;

// Row -1 is the row above the tile.
local ushort* hits_of(local Tile* tile, int row) {
    return tile->hit_rows + (row + 1) * TILE_PITCH;
}

local ushort* cells_of(local Tile* tile, int row) {
    return tile->cell_rows + row * TILE_PITCH;
}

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
    const uint16 places = colours * TABLE_BITS;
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

// ---- Bit rows

// The run's pixels that lie left of column `end`.
uint left_of(int end, int run) {
    return (1u << clamp(end - run * RUN_PIXELS, 0, RUN_PIXELS)) - 1;
}

// The run's pixels with the last of the run before and the first of the run after, one bit up.
uint window(local const ushort* row, int column, int columns) {
    const uint before = column > 0 ? row[column - 1] : 0;
    const uint after = column + 1 < columns ? row[column + 1] : 0;
    return before >> 15 | (uint)row[column] << 1 | after << 17;
}

// The pixels of a window's run that have a neighbour.
uint paired(uint bits) {
    return (bits & (bits << 1 | bits >> 1)) >> 1 & 0xffff;
}

// The cells of a presence row that have their right neighbour too.
uint with_right_cell(local const ushort* row, int column, int step) {
    const uint cells = row[column] | (uint)row[column + 1] << RUN_PIXELS;
    return cells & cells >> step & 0xffff;
}

uint solid_cells(local Tile* tile, int row, int column, int step) {
    return with_right_cell(cells_of(tile, row), column, step) &
           with_right_cell(cells_of(tile, row + step), column, step);
}

// ---- The steps of a tile

// An item's way through a table, which it shares evenly with the rest of its group.
typedef struct {
    int row, column, columns;
    int rows_a_step, columns_a_step;
} Walk;

Walk walk_from_start(int columns) {
    return (Walk){(int)get_local_id(0) / columns, (int)get_local_id(0) % columns, columns,
                  GROUP_SIZE / columns, GROUP_SIZE % columns};
}

void step_on(Walk* walk) {
    walk->row += walk->rows_a_step;
    walk->column += walk->columns_a_step;
    if (walk->column >= walk->columns) {
        walk->column -= walk->columns;
        ++walk->row;
    }
}

int first_row_of_tile(const Job* job) {
    return get_group_id(1) * job->tile_rows;
}

// The frame's run at a column of the tile.
int run_at(int column) {
    return get_group_id(0) * TILE_RUNS + column - 1;
}

// Fills the tile's even rows, or its odd ones. Every 2x2 block has two adjacent hits in an even row, so odd
// rows are read only beside those.
INLINE void read_rows(global const uchar* restrict frame, global const uint* restrict cube,
                      global const ushort* restrict mask, const Job* job, local Tile* tile, int columns,
                      int are_odd, int rows) {
    uint any_hits = 0;
    Walk walk = walk_from_start(columns);
    for (int done = 0; done < rows * columns; done += GROUP_SIZE, step_on(&walk)) {
        const bool has_task = walk.row < rows;
        const int row = 2 * walk.row - are_odd, column = walk.column;
        const int y = first_row_of_tile(job) + row, run = run_at(column);
        const bool has_cells = job->step != 0 && row >= 0 && (row & (job->step - 1)) == 0;
        const uint in_frame =
            has_task && y >= 0 && y < job->frame.height && run >= 0 ? left_of(job->frame.width, run) : 0;

        uint wanted_hits = in_frame;
        if (are_odd && in_frame != 0) {
            const uint above = row > 0 ? paired(window(hits_of(tile, row - 1), column, columns)) : 0;
            wanted_hits &= above | paired(window(hits_of(tile, row + 1), column, columns));
        }
        uint wanted_cells = has_cells ? in_frame : 0;
        if (job->mask_pitch != 0 && (wanted_hits | wanted_cells) != 0) {
            const uint kept = mask[job->mask_first + (y >> job->mask_row_shift) * job->mask_pitch + run];
            wanted_cells &= kept;
            if (job->mask_sums) wanted_hits &= kept;
        }

        const bool is_wanted = (wanted_hits | wanted_cells) != 0;
#if IS_MOSAIC
        const Run pixels = is_wanted ? interpolate_run(frame, job->frame, run, y) : (Run){0, 0, 0};
#else
        const int offset = is_wanted ? job->frame.top_row + y * job->frame.stride + run * RUN_BYTES : -1;
#if defined(__x86_64__) || defined(__aarch64__)
        // A processor cannot guess that the next row is skipped, and PoCL's own prefetch() does nothing.
        if (is_wanted) __builtin_prefetch(frame + offset + 2 * job->frame.stride);
#endif
        Run pixels = load_run(frame, in_frame == 0xffff ? offset : -1, tile);
        if (is_wanted && in_frame != 0xffff) pixels = load_short_run(frame + offset, popcount(in_frame));
#endif
        if (has_task) {
            const Planes planes = look_up(wanted_hits, pixels, cube, job);
            uint hits = 0;
            UNROLL for (int plane = 0; plane < TABLE_BITS; ++plane) hits |= plane_of(planes, plane);
#if TABLE_BITS > 1
            tile->planes[(row + 1) * TILE_PITCH + column] = planes;
#endif
            hits_of(tile, row)[column] = hits;
            any_hits |= hits & (hits >> 1 | 0x8000);
            if (has_cells) cells_of(tile, row)[column] = cells_among(wanted_cells, pixels, job);
        }
    }
    if (!are_odd && any_hits != 0) atomic_or(&tile->has_hits, 1);
}

// The pixels of a run that count.
uint counted_in(const Job* job, local Tile* tile, int runs, int row, int column) {
    const int y = first_row_of_tile(job) + row;
    if (hits_of(tile, row)[column] == 0 || y < 1 || y > job->frame.height - 2) return 0;
    const uint above = window(hits_of(tile, row - 1), column, runs + 2);
    const uint here = window(hits_of(tile, row), column, runs + 2);
    const uint below = window(hits_of(tile, row + 1), column, runs + 2);
    const uint interior = left_of(job->frame.width - 1, run_at(column)) & ~left_of(1, run_at(column));
    return (paired(above & here) | paired(here & below)) & interior;
}

void count_hits(const Job* job, local Tile* tile, int runs) {
    uint sum = 0;
    for (Walk walk = walk_from_start(runs); walk.row < job->tile_rows; step_on(&walk)) {
        sum += popcount(counted_in(job, tile, runs, walk.row, walk.column + 1));
    }
    if (sum != 0) atomic_add(tile->totals + SUM, sum);
}

void count_cells(const Job* job, local Tile* tile, int runs) {
    uint area = 0;
    for (Walk walk = walk_from_start(runs); walk.row * job->step < job->tile_rows; step_on(&walk)) {
        const uint solid = solid_cells(tile, walk.row * job->step, walk.column + 1, job->step);
        if (solid != 0) atomic_or(tile->solid_columns + walk.column, solid);
        area += popcount(solid);
    }
    if (area != 0) atomic_add(tile->totals + AREA, area);
}

// A column's two ends share a word, so whichever tile widens them last sees the whole distance. The top is
// stored as its height above row 65535, so that both grow from zero.
uint widen_column(global uint* ends, int top, int bottom) {
    uint seen = 0, expected, widened;
    do {
        expected = seen;
        widened = as_uint(max(as_ushort2(expected), (ushort2)(65535 - top, bottom)));
        if (widened != expected) seen = atomic_cmpxchg(ends, expected, widened);
    } while (seen != expected);
    return as_ushort2(widened).y - (65535 - as_ushort2(widened).x);
}

void measure_columns(const Job* job, local Tile* tile, int runs, global uint* ends) {
    const int step = job->step, shift = popcount(step - 1);
    uint span = 0;
    for (int x = get_local_id(0) * step; x < runs * RUN_PIXELS; x += GROUP_SIZE * step) {
        const int column = x / RUN_PIXELS + 1;
        const uint bit = 1u << x % RUN_PIXELS;
        if ((tile->solid_columns[column - 1] & bit) != 0) {
            int top = 0, bottom = job->tile_rows - step;
            while ((solid_cells(tile, top, column, step) & bit) == 0) top += step;
            while ((solid_cells(tile, bottom, column, step) & bit) == 0) bottom -= step;
            const int y = first_row_of_tile(job);
            span = max(span, widen_column(ends + ((run_at(1) * RUN_PIXELS + x) >> shift), (y + top) >> shift,
                                          (y + bottom) >> shift));
        }
    }
    if (span != 0) atomic_max(tile->totals + SPAN, span);
}

// ---- Cells

#define TALLEST_CELL 8

// The host's `ListedCount` is the same.
typedef struct {
    uint row;
    ushort column;
    uchar colour_class;
    uchar pixels;
} ListedCount;

// Those of a run's hits that are of one class.
uint of_class(uint hits, local Tile* tile, int row, int column, int colour_class) {
#if TABLE_BITS > 1
    const Planes planes = hits != 0 ? tile->planes[(row + 1) * TILE_PITCH + column] : 0;
    UNROLL for (int plane = 0; plane < TABLE_BITS; ++plane) {
        hits &= plane_of(planes, plane) ^ (((colour_class + 1) >> plane & 1) - 1);
    }
#endif
    return hits;
}

// Lists one class in one run of a row of cells. A mirrored cell that lies across two runs comes in two parts.
INLINE void list_class(const Job* job, local Tile* tile, const uint* counted, int top, int column,
                       int colour_class, global uint* listed, global ListedCount* counts) {
    const int side = job->cell_side, shift = popcount(side - 1);
    uint own[TALLEST_CELL];
    uint starts = 0;
    UNROLL for (int row = 0; row < TALLEST_CELL; ++row) {
        starts |= own[row] = of_class(counted[row], tile, top + row, column, colour_class)
                             << job->cell_offset;
    }
    for (int reach = 1; reach < side; reach *= 2) starts |= starts >> reach;
    starts &= cell_starts(side);
    uint place = starts != 0 ? atomic_add(listed, popcount(starts)) : 0;
    for (; starts != 0; starts &= starts - 1, ++place) {
        const int bit = popcount(~starts & (starts - 1));
        uint pixels = 0;
        UNROLL for (int row = 0; row < TALLEST_CELL; ++row) pixels +=
            popcount(own[row] >> bit & ((1 << side) - 1));
        const int x = run_at(column) * RUN_PIXELS + bit - job->cell_offset;
        if (place < job->room) {
            counts[place] = (ListedCount){(first_row_of_tile(job) + top) >> shift,
                                          (job->is_mirrored ? job->frame.width - 1 - x : x) >> shift,
                                          colour_class, pixels};
        }
    }
}

void list_counts(const Job* job, local Tile* tile, int runs, global uint* listed,
                 global ListedCount* counts) {
    for (Walk walk = walk_from_start(runs); walk.row * job->cell_side < job->tile_rows; step_on(&walk)) {
        const int top = walk.row * job->cell_side, column = walk.column + 1;
        uint counted[TALLEST_CELL];
        uint any = 0;
        UNROLL for (int row = 0; row < TALLEST_CELL; ++row) {
            any |= counted[row] = row < job->cell_side ? counted_in(job, tile, runs, top + row, column) : 0;
        }
        for (int colour_class = 0; colour_class < (any != 0 ? job->classes : 0); ++colour_class) {
            list_class(job, tile, counted, top, column, colour_class, listed, counts);
        }
    }
}

// As bit rows, each padded to whole words of 64 bits.
void list_solid_cells(const Job* job, local Tile* tile, int runs, global ushort* solid) {
    const int step = job->step, rows = min(job->tile_rows, job->frame.height - first_row_of_tile(job));
    for (Walk walk = walk_from_start((runs + 3) & ~3); walk.row * step < rows; step_on(&walk)) {
        solid[(first_row_of_tile(job) / step + walk.row) * job->solid_pitch + run_at(walk.column + 1)] =
            walk.column < runs ? solid_cells(tile, walk.row * step, walk.column + 1, step) : 0;
    }
}

// `cells` gets the solid cells, and then as many counts as it has room for.
// `totals` must be zero. Two such buffers take turns, and each frame clears the other for the next one.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void inspect(
    global const uchar* restrict frame, global const uint* restrict cube, global const ushort* restrict mask,
    const Job parameters, global uint* totals, global uint* next_totals, global ushort* cells) {
    local Tile tile;
    const Job job = parameters;
    const int item = get_local_id(0);
    const int runs = min(TILE_RUNS, (job.frame.width + RUN_PIXELS - 1) / RUN_PIXELS - run_at(1));
    const int rows = job.tile_rows / 2 + 1;

    const int items_in_all = get_global_size(0) * get_global_size(1);
    for (int i = get_global_id(1) * get_global_size(0) + get_global_id(0); i < job.used_totals;
         i += items_in_all) {
        next_totals[i] = 0;
    }
    for (int i = item; i < runs; i += GROUP_SIZE) tile.solid_columns[i] = 0;
    if (item == 0) tile.totals[SUM] = tile.totals[AREA] = tile.totals[SPAN] = tile.has_hits = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    read_rows(frame, cube, mask, &job, &tile, runs + 2, 0, rows);
    barrier(CLK_LOCAL_MEM_FENCE);
    read_rows(frame, cube, mask, &job, &tile, runs + 2, 1, tile.has_hits || job.step == 1 ? rows : 0);
    barrier(CLK_LOCAL_MEM_FENCE);

    if (tile.has_hits) count_hits(&job, &tile, runs);
    if (job.step != 0) count_cells(&job, &tile, runs);
#if LISTS_CELLS
    if (tile.has_hits)
        list_counts(&job, &tile, runs, totals + LISTED, (global ListedCount*)cells + job.counts_first);
    if (job.step != 0) list_solid_cells(&job, &tile, runs, cells);
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
    if (tile.totals[AREA] != 0) measure_columns(&job, &tile, runs, totals + COLUMNS);
    barrier(CLK_LOCAL_MEM_FENCE);

    if (item == 0) {
        if (tile.totals[SUM] != 0) atomic_add(totals + SUM, tile.totals[SUM]);
        if (tile.totals[AREA] != 0) atomic_add(totals + AREA, tile.totals[AREA]);
        if (tile.totals[SPAN] != 0) atomic_max(totals + SPAN, tile.totals[SPAN]);
    }
}
