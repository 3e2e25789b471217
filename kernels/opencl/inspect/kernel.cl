// The fused inspection, in OpenCL C 1.2; docs/architecture.md explains the method.
//
// A work-group takes a tile of the frame and keeps it as bit rows in local memory. A work-item takes a
// run of 16 pixels at a time. The host's `Tuning` defines TILE_RUNS, MAX_TILE_ROWS, GROUP_SIZE and
// SHARES_LOADS, and its `Variant` TABLE_BITS, LISTS_CELLS and PIXELS.
// No loop here leaves early: PoCL 3.1 miscompiles that between barriers.

// The third dimension chooses one of two frames. Its `cells` get the solid cells, and then as many counts as
// they have room for. `all_totals` must be zero. Two such buffers take turns, and each launch clears what the
// last one used.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void inspect(
    const Job first_job, global const uchar* restrict first_frame, global const ushort* restrict first_mask,
    global ushort* first_cells, const Job second_job, global const uchar* restrict second_frame,
    global const ushort* restrict second_mask, global ushort* second_cells, global const uint* restrict cube,
    global uint* all_totals, global uint* last_totals, int used_totals) {
    local Tile tile;
    const bool is_first = get_group_id(2) == 0;
    const Job job = is_first ? first_job : second_job;
    global const uchar* restrict frame = is_first ? first_frame : second_frame;
    global const ushort* restrict mask = is_first ? first_mask : second_mask;
    global uint* totals = all_totals + job.totals_first;
    const int item = get_local_id(0);
    const int runs = min(TILE_RUNS, (job.frame.width + RUN_PIXELS - 1) / RUN_PIXELS - run_at(1));
    const int rows = job.tile_rows / 2 + 1;

    const int items_of_frame = get_global_size(0) * get_global_size(1);
    const int first_to_clear =
        is_first ? get_global_id(1) * get_global_size(0) + get_global_id(0) : used_totals;
    for (int i = first_to_clear; i < used_totals; i += items_of_frame) last_totals[i] = 0;
    for (int i = item; i < runs; i += GROUP_SIZE) tile.solid_columns[i] = 0;
    if (item == 0) tile.totals[SUM] = tile.totals[AREA] = tile.has_hits = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    read_rows(frame, cube, mask, &job, &tile, runs + 2, 0, rows);
    barrier(CLK_LOCAL_MEM_FENCE);
    read_rows(frame, cube, mask, &job, &tile, runs + 2, 1, tile.has_hits || job.step == 1 ? rows : 0);
    barrier(CLK_LOCAL_MEM_FENCE);

    if (tile.has_hits) count_hits(&job, &tile, runs);
    if (job.step != 0) count_cells(&job, &tile, runs);
#if LISTS_CELLS
    global ushort* cells = is_first ? first_cells : second_cells;
    if (tile.has_hits)
        list_counts(&job, &tile, runs, totals + LISTED, (global ListedCount*)cells + job.counts_first);
    if (job.step != 0) list_solid_cells(&job, &tile, runs, cells);
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
    if (tile.totals[AREA] != 0) measure_columns(&job, &tile, runs, totals + TOPS);
    if (item == 0) {
        if (tile.totals[SUM] != 0) atomic_add(totals + SUM, tile.totals[SUM]);
        if (tile.totals[AREA] != 0) atomic_add(totals + AREA, tile.totals[AREA]);
    }
}
