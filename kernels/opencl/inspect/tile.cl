// What the inspection is asked, and what a work-group keeps of its tile.

// What PIXELS can be, as the host's `Pixels`.
#define STORED 0
#define INTERPOLATED 1
#define SMOOTHED 2

// A tile also holds one run to either side, and one row above and below.
#define TILE_PITCH (TILE_RUNS + 2)

// The host's `Job` has the same members in the same order.
typedef struct {
    Frame frame;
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
    int totals_first;
    int columns;  // of the grid
    int classes;
    int cell_side;
    int cell_offset;  // by how many pixels the leftmost cell is narrower
    int is_mirrored;
    int solid_pitch;   // in runs
    int counts_first;  // in counts
    uint room;         // for so many counts
} Job;

// A frame's totals. The top of each column of the grid follows, as its height above row 65535, so that it
// grows from zero; and then the bottom of each.
enum { SUM, AREA, LISTED, TOPS };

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
    uint totals[LISTED];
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
