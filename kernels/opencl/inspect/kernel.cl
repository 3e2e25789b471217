// The fused inspection, in OpenCL C 1.2; docs/architecture.md explains the method.
//
// A work-group takes a tile of the frame and keeps it as bit rows in local memory. A work-item takes a
// run of 16 pixels at a time. The host's `Tuning` defines TILE_RUNS, MAX_TILE_ROWS, GROUP_SIZE and
// SHARES_LOADS, and its model TABLE_BITS and LISTS_CELLS, and its frame IS_MOSAIC.
// No loop here leaves early: PoCL 3.1 miscompiles that between barriers.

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
