// The fused inspection, in OpenCL C 1.2; docs/architecture.md explains the method.
//
// A work-group takes a tile of the frame and keeps it as bit rows in local memory. A work-item takes a
// run of 16 pixels at a time. The host defines TILE_RUNS and MAX_TILE_ROWS.

#define RUN_PIXELS 16
#define RUN_BYTES 48
// A tile also holds one run to either side, and one row above and below.
#define TILE_PITCH (TILE_RUNS + 2)

// The host's `Job` has the same members in the same order.
typedef struct {
    int top_row;  // byte offset in the frame's buffer
    int stride;
    int width;
    int height;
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
} Job;

// Where `totals` keeps its numbers. Column x's two ends follow at COLUMNS + 2 * x.
enum { SUM, AREA, SPAN, COLUMNS };
// A column's top is stored as this minus its row, so that both ends grow from zero by atomic_max.
#define ROW_LIMIT 16384

// Lane 4 * i + j holds pixel 4 * j + i, the order that unpacking gives for free.
uint16 load_colours(global const uchar* frame, const Job* job, int y, int run) {
    global const uchar* pixels = frame + job->top_row + y * job->stride + run * RUN_BYTES;
    const int count = job->width - run * RUN_PIXELS;
    uint4 a, b, c;
    if (count < RUN_PIXELS) {
        uchar copy[RUN_BYTES];
        for (int i = 0; i < RUN_BYTES; ++i) copy[i] = i < 3 * count ? pixels[i] : 0;
        a = as_uint4(vload16(0, copy));
        b = as_uint4(vload16(1, copy));
        c = as_uint4(vload16(2, copy));
    } else if (((size_t)pixels & 15) == 0) {
        a = ((global const uint4*)pixels)[0];
        b = ((global const uint4*)pixels)[1];
        c = ((global const uint4*)pixels)[2];
    } else {
        a = as_uint4(vload16(0, pixels));
        b = as_uint4(vload16(1, pixels));
        c = as_uint4(vload16(2, pixels));
    }
    const uint4 first = (uint4)(a.x, a.w, b.z, c.y);
    const uint4 second = (uint4)(a.y, b.x, b.w, c.z);
    const uint4 third = (uint4)(a.z, b.y, c.x, c.w);
    const uint16 colours =
        (uint16)(first, first >> 24 | second << 8, second >> 16 | third << 16, third >> 8) & 0xffffffu;
    if (job->is_rgb) return colours >> 16 | (colours & 0xff00u) | (colours & 0xffu) << 16;
    return colours;
}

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
    return ((colours & channel) >= (job->box_low & channel)) &
           ((colours & channel) <= (job->box_high & channel));
}

uint4 cube_words(global const uint* restrict cube, uint4 index) {
    return (uint4)(cube[index.x], cube[index.y], cube[index.z], cube[index.w]);
}

uint hits_among(uint wanted, uint16 colours, global const uint* restrict cube, const Job* job) {
    const int16 in_box =
        in_range(colours, job, 0xffu) & in_range(colours, job, 0xff00u) & in_range(colours, job, 0xff0000u);
    const uint candidates = wanted & bits_of(in_box);
    if (candidates == 0) return 0;
    // Pixels outside the box all read word 0, which costs less than a branch for each.
    const uint16 index = (colours >> 5) & as_uint16(in_box);
    const uint16 words = (uint16)(cube_words(cube, index.s0123), cube_words(cube, index.s4567),
                                  cube_words(cube, index.s89ab), cube_words(cube, index.scdef));
    return candidates & bits_of((words >> (colours & 31u) & 1u) != 0u);
}

uint cells_among(uint wanted, uint16 colours, const Job* job) {
    const uint sampled_columns = job->step == 1   ? 0xffff
                                 : job->step == 2 ? 0x5555
                                 : job->step == 4 ? 0x1111
                                                  : 0x0101;
    const uint16 values = (colours >> (uint)job->sampled_shift & 255u) ^ job->inversion;
    return wanted & sampled_columns & bits_of(values > job->threshold);
}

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

// The solid cells on tile row `row`, or none where that row belongs to another tile.
uint solid_cells(local const ushort* cells, int row, int column, const Job* job) {
    if (row < 0 || row >= job->tile_rows) return 0;
    return with_right_cell(cells + row * TILE_PITCH, column, job->step) &
           with_right_cell(cells + (row + job->step) * TILE_PITCH, column, job->step);
}

void raise_column_ends(global uint* ends, uint columns, uint value) {
    while (columns != 0) {
        const uint x = 31 - clz(columns);
        atomic_max(ends + 2 * x, value);
        columns ^= 1u << x;
    }
}

// Reads the `wanted` hits of one run, and its cells if the row is a presence row of this tile.
void read_run(global const uchar* frame, global const uint* restrict cube, global const ushort* restrict mask,
              const Job* job, int row, int column, uint wanted, local ushort* hits, local ushort* cells) {
    const int y = get_group_id(1) * job->tile_rows + row;
    const int run = get_group_id(0) * TILE_RUNS + column - 1;
    const bool has_cells = job->step != 0 && row >= 0 && (row & (job->step - 1)) == 0;
    const uint in_frame = y >= 0 && y < job->height && run >= 0 ? left_of(job->width, run) : 0;
    uint run_hits = 0;
    uint run_cells = 0;
    if (in_frame != 0 && (wanted != 0 || has_cells)) {
        uint kept = in_frame;
        if (job->mask_pitch != 0)
            kept &= mask[job->mask_first + (y >> job->mask_row_shift) * job->mask_pitch + run];
        wanted &= job->mask_sums ? kept : in_frame;
        if (wanted != 0 || (has_cells && kept != 0)) {
            const uint16 colours = load_colours(frame, job, y, run);
            run_hits = hits_among(wanted, colours, cube, job);
            if (has_cells) run_cells = cells_among(kept, colours, job);
        }
    }
    hits[row * TILE_PITCH + column] = run_hits;
    if (has_cells) cells[row * TILE_PITCH + column] = run_cells;
}

// Adds each tile's part to `totals`. No loop here leaves early: PoCL 3.1 miscompiles that between barriers.
kernel void measure_tiles(global const uchar* frame, global const uint* restrict cube,
                          global const ushort* restrict mask, const Job parameters, global uint* totals) {
    local ushort hit_rows[(MAX_TILE_ROWS + 2) * TILE_PITCH];
    local ushort cells[(MAX_TILE_ROWS + 1) * TILE_PITCH];
    local uint tile_sum, tile_area, tile_has_hits;
    local ushort* hits = hit_rows + TILE_PITCH;  // row -1 is the row above the tile

    const Job job = parameters;
    const int item = get_local_id(0);
    const int items = get_local_size(0);
    const int first_row = get_group_id(1) * job.tile_rows;
    const int first_run = get_group_id(0) * TILE_RUNS;
    const int runs = min(TILE_RUNS, (job.width + RUN_PIXELS - 1) / RUN_PIXELS - first_run);
    const int columns = runs + 2;
    const int row_pairs = job.tile_rows / 2 + 1;

    if (item == 0) tile_sum = tile_area = tile_has_hits = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    uint any_hits = 0;
    for (int task = item; task < row_pairs * columns; task += items) {
        const int row = task / columns * 2, column = task % columns;
        read_run(frame, cube, mask, &job, row, column, 0xffff, hits, cells);
        const uint bits = hits[row * TILE_PITCH + column];
        any_hits |= bits & (bits >> 1 | 0x8000);
    }
    if (any_hits != 0) atomic_or(&tile_has_hits, 1);
    barrier(CLK_LOCAL_MEM_FENCE);

    // Every 2x2 block has two adjacent hits in an even row, so odd rows are read only beside those.
    const int odd_tasks = tile_has_hits || job.step == 1 ? row_pairs * columns : 0;
    for (int task = item; task < odd_tasks; task += items) {
        const int row = task / columns * 2 - 1, column = task % columns;
        uint wanted = paired(window(hits + (row + 1) * TILE_PITCH, column, columns));
        if (row > 0) wanted |= paired(window(hits + (row - 1) * TILE_PITCH, column, columns));
        read_run(frame, cube, mask, &job, row, column, wanted, hits, cells);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    uint sum = 0;
    const int sum_tasks = tile_has_hits ? job.tile_rows * runs : 0;
    for (int task = item; task < sum_tasks; task += items) {
        const int row = task / runs, column = task % runs + 1;
        const int y = first_row + row, run = first_run + column - 1;
        if (hits[row * TILE_PITCH + column] != 0 && y >= 1 && y <= job.height - 2) {
            const uint above = window(hits + (row - 1) * TILE_PITCH, column, columns);
            const uint here = window(hits + row * TILE_PITCH, column, columns);
            const uint below = window(hits + (row + 1) * TILE_PITCH, column, columns);
            const uint interior = left_of(job.width - 1, run) & ~left_of(1, run);
            sum += popcount((paired(above & here) | paired(here & below)) & interior);
        }
    }

    uint area = 0;
    const int presence_tasks = job.step != 0 ? job.tile_rows / max(job.step, 1) * runs : 0;
    for (int task = item; task < presence_tasks; task += items) {
        const int row = task / runs * job.step, column = task % runs + 1;
        const uint solid = solid_cells(cells, row, column, &job);
        if (solid != 0) {
            global uint* ends = totals + COLUMNS + 2 * (first_run + column - 1) * RUN_PIXELS;
            const uint grid_row = (first_row + row) / job.step;
            raise_column_ends(ends, solid & ~solid_cells(cells, row - job.step, column, &job),
                              ROW_LIMIT - grid_row);
            raise_column_ends(ends + 1, solid & ~solid_cells(cells, row + job.step, column, &job), grid_row);
            area += popcount(solid);
        }
    }

    if (sum != 0) atomic_add(&tile_sum, sum);
    if (area != 0) atomic_add(&tile_area, area);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item == 0 && tile_sum != 0) atomic_add(totals + SUM, tile_sum);
    if (item == 0 && tile_area != 0) atomic_add(totals + AREA, tile_area);
}

// One work-group turns `totals` into the measurement, and leaves it zero for the next frame.
kernel void finish_frame(global uint* totals, const Job job, global uint* measurement) {
    local uint span;
    const int item = get_local_id(0);
    if (item == 0) span = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    const int end = job.step != 0 ? job.width : 0;
    for (int x = item * job.step; x < end; x += get_local_size(0) * job.step) {
        global uint* ends = totals + COLUMNS + 2 * x;
        if (ends[0] != 0) atomic_max(&span, ends[1] - (ROW_LIMIT - ends[0]));
        ends[0] = ends[1] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (item == 0) {
        measurement[SUM] = totals[SUM];
        measurement[AREA] = totals[AREA];
        measurement[SPAN] = span;
        totals[SUM] = totals[AREA] = 0;
    }
}
