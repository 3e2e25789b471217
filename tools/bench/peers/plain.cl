// The inspection as a first OpenCL program would have it: a work-group for each row, and whole images
// between.

kernel void find_hits(global const uchar* frame, global const uchar* cube, global const uchar* mask,
                      int is_masked, int width, global uchar* hits) {
    for (int x = get_local_id(0); x < width; x += get_local_size(0)) {
        const int at = get_group_id(0) * width + x;
        const uchar listed = cube[frame[3 * at] | frame[3 * at + 1] << 8 | frame[3 * at + 2] << 16];
        hits[at] = is_masked ? listed & mask[at] : listed;
    }
}

uchar is_block(global const uchar* hits, int at, int width) {
    return hits[at] & hits[at + 1] & hits[at + width] & hits[at + width + 1];
}

kernel void count_row(global const uchar* hits, int width, global uint* totals) {
    uint sum = 0;
    for (int x = get_local_id(0); x < width - 2; x += get_local_size(0)) {
        const int at = get_group_id(0) * width + x;
        if (hits[at + width + 1] == 0) continue;
        sum += is_block(hits, at, width) | is_block(hits, at + 1, width) | is_block(hits, at + width, width) |
               is_block(hits, at + width + 1, width);
    }
    if (sum != 0) atomic_add(totals, sum);
}

kernel void measure_column(global const uchar* frame, global const uchar* mask, int width, int height,
                           global uint* totals) {
    int first = -1, last = -1, area = 0;
    bool above = false;
    for (int y = 0; y * STEP < height; ++y) {
        const int at = (y * width + get_global_id(0)) * STEP;
        const bool here = frame[3 * at + CHANNEL] IS_PAST && mask[at] &&
                          frame[3 * (at + STEP) + CHANNEL] IS_PAST && mask[at + STEP];
        if (here && above) {
            first = first < 0 ? y : first;
            last = y;
            ++area;
        }
        above = here;
    }
    atomic_add(totals + 1, area);
    atomic_max(totals + 2, last - first);
}
