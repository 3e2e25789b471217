// One item takes one cell's swatch, as `swatch_at` in swatch.hpp does.

__kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void swatches(__global const uchar* frame,
                                                                               int top_row, int stride,
                                                                               int is_rgb, int step,
                                                                               int columns, int cells,
                                                                               __global uchar4* taken) {
    const int cell = get_global_id(0);
    if (cell >= cells) return;
    const int y = cell / columns * step + step / 2 - 1;
    __global const uchar* upper = frame + (top_row + y * stride + cell % columns * step * 3);
    int3 sums = step;
    uint grain = step / 4;
    for (int x = 0; x < step; x += 2) {
        const int3 a = convert_int3(vload3(x, upper));
        const int3 b = convert_int3(vload3(x + 1, upper));
        const int3 c = convert_int3(vload3(x, upper + stride));
        const int3 d = convert_int3(vload3(x + 1, upper + stride));
        sums += a + b + c + d;
        grain += abs(a.y - b.y) + abs(c.y - d.y) + abs(a.y - c.y) + abs(b.y - d.y);
    }
    const int3 mean = sums >> (step / 2 + 1);
    taken[cell] =
        (uchar4)(is_rgb ? mean.z : mean.x, mean.y, is_rgb ? mean.x : mean.z, min(grain >> (step / 4), 255U));
}
