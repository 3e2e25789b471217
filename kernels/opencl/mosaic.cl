// Bilinear interpolation of a Bayer mosaic, as `ImageView::colour_at` does it. It comes before every program.

typedef struct {
    int top_row;  // byte offset in the frame's buffer
    int stride;
    int width;
    int height;
    int red;  // red's column in the pattern, plus twice its row; or -1 where the frame is in colour
} Frame;

// Blue, green and red.
INLINE int3 interpolated_at(global const uchar* restrict bytes, Frame frame, int x, int y) {
    x = clamp(x, 1, frame.width - 2);
    y = clamp(y, 1, frame.height - 2);
    global const uchar* centre = bytes + (frame.top_row + y * frame.stride + x);
    global const uchar* above = centre - frame.stride;
    global const uchar* below = centre + frame.stride;
    const int across = centre[-1] + centre[1], down = *above + *below;
    const int diagonal = above[-1] + above[1] + below[-1] + below[1];
    const bool is_red_row = (y & 1) == frame.red >> 1;
    const int3 on_blue_row = ((x & 1) == (frame.red & 1)) != is_red_row
                                 ? (int3)((across + 1) >> 1, *centre, (down + 1) >> 1)
                                 : (int3)(*centre, (across + down + 2) >> 2, (diagonal + 2) >> 2);
    return is_red_row ? on_blue_row.zyx : on_blue_row;
}
