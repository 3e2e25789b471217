// One item interpolates one pixel, for a prefilter to work on.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void demosaic(
    global const uchar* restrict bytes, const Frame frame, global uchar* colours, int pitch) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x < frame.width) vstore3(convert_uchar3(interpolated_at(bytes, frame, x, y)), x, colours + y * pitch);
}
