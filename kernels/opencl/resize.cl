// Bilinear resize, in OpenCL C 1.2. A work-item makes one pixel of ITEM_ROWS rows.
//
// The host defines CHANNELS, GROUP_SIZE, ITEM_ROWS and WEIGHT_BITS. Rows start on 16-byte boundaries, and
// a few words after the last one may be read.

#define WHOLE (1u << WEIGHT_BITS)
#define GROUP_RUNS (GROUP_SIZE * CHANNELS / 16)

// A pixel blended with the next one. Whole words load faster than their bytes would.
INLINE uint3 blend_at(global const uint* restrict row, uint first_byte, uint weight) {
    global const uint* words = row + first_byte / 4;
    const uint shift = first_byte % 4 * 8;
    const uint second = words[1];
    const uint low = upsample(second, words[0]) >> shift;
    const uint high = CHANNELS == 1 ? 0 : upsample(words[2], second) >> shift;
    return ((uint3)(low, low >> 8, low >> 16) & 255) * (WHOLE - weight) +
           ((uint3)(low >> 8 * CHANNELS, high, high >> 8) & 255) * weight;
}

// `places` has an entry for each column of the output, then for each row: where it lies in the image, with
// WEIGHT_BITS after the point. `pitch` is in words, and `output_pitch` in runs of 16 bytes.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void resize(
    global const uint* restrict image, global uint4* restrict output, global const uint* restrict places,
    uint pitch, int output_pitch, int output_width, int output_height) {
    // Pixels gather here, since a GPU is slow at storing single bytes.
    local uint4 runs[ITEM_ROWS * GROUP_RUNS];
    const int top = get_group_id(1) * ITEM_ROWS;
    const uint across = places[min((int)get_global_id(0), output_width - 1)];

    UNROLL
    for (int row = 0; row < ITEM_ROWS; ++row) {
        const uint down = places[output_width + min(top + row, output_height - 1)];
        const uint first_byte = across / WHOLE * CHANNELS, weight = down % WHOLE;
        const uint3 upper = blend_at(image + down / WHOLE * pitch, first_byte, across % WHOLE);
        const uint3 lower = blend_at(image + (down + WHOLE - 1) / WHOLE * pitch, first_byte, across % WHOLE);
        const uint3 levels =
            (upper * (WHOLE - weight) + lower * weight + WHOLE * WHOLE / 2) >> 2 * WEIGHT_BITS;
        local uchar* pixel = (local uchar*)(runs + row * GROUP_RUNS) + get_local_id(0) * CHANNELS;
        pixel[0] = levels.x;
        if (CHANNELS == 3) pixel[1] = levels.y, pixel[2] = levels.z;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int place = get_local_id(0); place < ITEM_ROWS * GROUP_RUNS; place += GROUP_SIZE) {
        const int y = top + place / GROUP_RUNS, run = get_group_id(0) * GROUP_RUNS + place % GROUP_RUNS;
        if (y < output_height && run < output_pitch) output[y * output_pitch + run] = runs[place];
    }
}
