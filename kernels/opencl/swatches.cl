INLINE int3 pixel_at(global const uchar* restrict bytes, Frame frame, int x, int y) {
    if (frame.red >= 0) return interpolated_at(bytes, frame, x, y);
    return convert_int3(vload3(x, bytes + (frame.top_row + y * frame.stride)));
}

// One item takes one cell's swatch, as `swatch_at` in swatch.hpp does.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void swatches(
    global const uchar* restrict bytes, const Frame frame, int is_rgb, int step, int columns, int cells,
    global uchar4* taken) {
    const int cell = get_global_id(0);
    if (cell >= cells) return;
    const int y = cell / columns * step + step / 2 - 1, left = cell % columns * step;
    int3 sums = step;
    uint grain = step / 4;
    for (int x = left; x < left + step; x += 2) {
        const int3 a = pixel_at(bytes, frame, x, y);
        const int3 b = pixel_at(bytes, frame, x + 1, y);
        const int3 c = pixel_at(bytes, frame, x, y + 1);
        const int3 d = pixel_at(bytes, frame, x + 1, y + 1);
        sums += a + b + c + d;
        grain += abs(a.y - b.y) + abs(c.y - d.y) + abs(a.y - c.y) + abs(b.y - d.y);
    }
    const int3 mean = sums >> (step / 2 + 1);
    taken[cell] =
        (uchar4)(is_rgb ? mean.z : mean.x, mean.y, is_rgb ? mean.x : mean.z, min(grain >> (step / 4), 255U));
}
