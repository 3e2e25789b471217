// From a tile's bit rows to its sum, its area and its span.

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
#if PIXELS == SMOOTHED
        const Run pixels = is_wanted ? smooth_run(frame, job->frame, run, y) : (Run){0, 0, 0};
#elif PIXELS == INTERPOLATED
        const Run pixels = is_wanted ? interpolate_run(frame, job->frame, run, y) : (Run){0, 0, 0};
#else
        const int offset = is_wanted ? job->frame.top_row + y * job->frame.stride + run * RUN_BYTES : -1;
#if defined(__x86_64__) || defined(__aarch64__)
        // A processor cannot guess that the next row is skipped, and PoCL's own prefetch() does nothing.
        if (is_wanted) __builtin_prefetch(frame + offset + 2 * job->frame.stride);
#endif
        Run pixels = load_together(frame, in_frame == 0xffff ? offset : -1, tile);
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

void measure_columns(const Job* job, local Tile* tile, int runs, global uint* tops) {
    const int step = job->step, shift = popcount(step - 1);
    for (int x = get_local_id(0) * step; x < runs * RUN_PIXELS; x += GROUP_SIZE * step) {
        const int column = x / RUN_PIXELS + 1;
        const uint bit = 1u << x % RUN_PIXELS;
        if ((tile->solid_columns[column - 1] & bit) != 0) {
            int top = 0, bottom = job->tile_rows - step;
            while ((solid_cells(tile, top, column, step) & bit) == 0) top += step;
            while ((solid_cells(tile, bottom, column, step) & bit) == 0) bottom -= step;
            const int y = first_row_of_tile(job), in_grid = (run_at(1) * RUN_PIXELS + x) >> shift;
            atomic_max(tops + in_grid, 65535 - ((y + top) >> shift));
            atomic_max(tops + job->columns + in_grid, (y + bottom) >> shift);
        }
    }
}
