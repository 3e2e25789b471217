// Lists a tile's solid cells, and each cell's counts by class.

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
