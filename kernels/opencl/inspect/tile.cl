// What the inspection is asked, and what a work-group keeps of its tile.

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
