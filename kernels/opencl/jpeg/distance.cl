// How far two pictures look from each other. It is judged in windows of 8x8 pixels that lie WINDOW_STEP
// apart.

// Of slow changes, in each channel.
#define SLOW_SCALE (float4)(6.6448f, 4.3997f, 7.3491f, 0)

// The weight of each of a window's frequencies: a row for 0 to 4 periods across, each with 0 to 7 down.
constant float8 contrast_weights[5] = {(float8)(0, 18.61f, 3.589f, 0.676f, 0.383f, 0, 0, 0),
                                       (float8)(18.61f, 3.091f, 1, 0.498f, 0.362f, 0.309f, 0.131f, 2.374f),
                                       (float8)(3.589f, 1, 2.374f, 0.991f, 1.052f, 0.627f, 0.4f, 0.131f),
                                       (float8)(0.676f, 0.498f, 0.991f, 0.5f, 0.383f, 0.35f, 0.627f, 0.309f),
                                       (float8)(0.383f, 0.362f, 1.052f, 0.383f, 0.12f, 0, 0, 0)};

// The answer to a contrast has one slope up to 1, and another up to 20.
#define BENT(contrast, first, then) ((first)*min(contrast, 1.0f) + (then)*clamp((contrast)-1, 0.0f, 19.0f))

INLINE float4 squared_slow(float4 change) {
    change.z += 0.08125f * change.y;
    return change * change * (SLOW_SCALE * SLOW_SCALE);
}

INLINE float sum_of(float4 terms) {
    return terms.x + terms.y + terms.z + terms.w;
}

// `error` is half of the difference that shows, with the mean brightness as its fourth channel.
kernel void compare(int2 size, global const float4* one, global const float4* other, global float4* error) {
    FOR_EACH_PLACE(size);
    const int place = y * size.x + x;
    const float brightness = 0.5f * (one[place].y + other[place].y);
    const float4 beside = 0.5f * (brightness_beside(one, size, x, y) + brightness_beside(other, size, x, y));
    error[place] =
        (float4)((0.5f * prominence(brightness, beside) * (one[place] - other[place])).xyz, brightness);
}

INLINE float4 felt(float4 change) {
    const float4 contrast = fabs(change) * (float4)(0.7583f, 2.2815f, 1, 0);
    return BENT(contrast, (float4)(11.387f, 1.4103f, 1.8782f, 0), (float4)(14.55f, 0.7084f, 1.8782f, 0));
}

// Only texture that both pictures have can hide anything.
kernel void find_texture(int2 size, global const float4* one, global const float4* other,
                         global const float4* error, global float4* texture) {
    FOR_EACH_PLACE(size);
    const int place = y * size.x + x;
    const int beside = place + (x + 1 < size.x ? 1 : -1), below = place + (y + 1 < size.y ? size.x : -size.x);
    const float4 mean = one[place] + other[place];
    const float4 across = 0.5f * (mean - one[beside] - other[beside]),
                 error_across = error[place] - error[beside];
    const float4 down = 0.5f * (mean - one[below] - other[below]), error_down = error[place] - error[below];
    texture[place] = min(felt(across + error_across) + felt(down + error_down),
                         felt(across - error_across) + felt(down - error_down));
}

// The least of 4x4 smoothed values, so that a lone edge hides nothing.
kernel void pool_texture(int2 windows, int2 size, global const float4* texture, global float4* pooled) {
    FOR_EACH_PLACE(windows);
    float4 rows[6][6];
    UNROLL for (int row = 0; row < 6; ++row) {
        UNROLL for (int column = 0; column < 6; ++column) {
            rows[row][column] = at(texture, size, WINDOW_STEP * x + 2 + column, WINDOW_STEP * y + 2 + row);
        }
    }
    float4 least = MAXFLOAT;
    UNROLL for (int row = 1; row < 5; ++row) {
        UNROLL for (int column = 1; column < 5; ++column) {
            const float4 corners = rows[row - 1][column - 1] + rows[row - 1][column + 1] +
                                   rows[row + 1][column - 1] + rows[row + 1][column + 1];
            least = min(least, 0.67914f * corners + rows[row - 1][column] + rows[row + 1][column] +
                                   rows[row][column - 1] + rows[row][column] + rows[row][column + 1]);
        }
    }
    pooled[y * windows.x + x] = least / 7.7166f;
}

typedef struct {
    float4 real[5], imaginary[5];
} Spectrum;

INLINE Spectrum spectrum_of(float4 a, float4 b, float4 c, float4 d, float4 e, float4 f, float4 g, float4 h) {
    const float4 even = a + e + c + g, odd = b + f + d + h;
    const float4 rising = M_SQRT1_2_F * (b - f - d + h), falling = M_SQRT1_2_F * (b - f + d - h);
    const Spectrum spectrum = {{even + odd, a - e + rising, a + e - c - g, a - e - rising, even - odd},
                               {(float4)0, g - c - falling, d + h - b - f, c - g - falling, (float4)0}};
    return spectrum;
}

#define SPECTRUM_DOWN(rows, part)                                                                   \
    spectrum_of(rows[0].part, rows[1].part, rows[2].part, rows[3].part, rows[4].part, rows[5].part, \
                rows[6].part, rows[7].part)
#define EIGHT(power, channel)                                                                          \
    (float8)(power[0].channel, power[1].channel, power[2].channel, power[3].channel, power[4].channel, \
             power[5].channel, power[6].channel, power[7].channel)

// Faint noise goes unseen.
INLINE float8 answer_to(float8 amplitude) {
    const float8 contrast = max(fabs(amplitude) - 0.04f, 0.0f) * 1.5198f;
    return copysign(BENT(contrast, 1.4103f, 0.7084f), amplitude);
}

INLINE float4 error_of_frequencies(const Spectrum* rows) {
    float8 red_green = 0, brightness = 0, blue = 0;
    UNROLL for (int across = 0; across < 5; ++across) {
        const Spectrum a = SPECTRUM_DOWN(rows, real[across]), b = SPECTRUM_DOWN(rows, imaginary[across]);
        float4 power[8];
        UNROLL for (int down = 0; down < 8; ++down) {
            const int own = down <= 4 ? down : 8 - down;
            const float way = down <= 4 ? 1 : -1;
            const float4 real = a.real[own] - way * b.imaginary[own],
                         imaginary = way * a.imaginary[own] + b.real[own];
            power[down] = 0.000064f * (real * real + imaginary * imaginary);
        }
        const float8 mean = sqrt(EIGHT(power, w)), error = sqrt(EIGHT(power, y));
        const float8 change = answer_to(mean + error) - answer_to(mean - error);
        red_green += contrast_weights[across] * EIGHT(power, x);
        brightness += contrast_weights[across] * change * change;
        blue += contrast_weights[across] * EIGHT(power, z);
    }
    return (float4)(64.8f * sum_of(red_green.lo + red_green.hi),
                    3.0734f * sum_of(brightness.lo + brightness.hi), 2.4f * sum_of(blue.lo + blue.hi), 0);
}

// Steps in the error, across and down at each of the window's corners.
INLINE float4 error_of_edges(global const float4* smooth_error, int2 size, int left, int top) {
    float4 sum = 0;
    int steps = 0;
    UNROLL for (int corner = 0; corner < 4; ++corner) {
        const int x = left + 7 * (corner & 1), y = top + 7 * (corner >> 1);
        global const float4* middle = smooth_error + y * size.x + x;
        if (x >= 3 && x + 3 < size.x) sum += squared_slow(middle[3] - middle[-3]), ++steps;
        if (y >= 3 && y + 3 < size.y) sum += squared_slow(middle[3 * size.x] - middle[-3 * size.x]), ++steps;
    }
    return sum * (0.26167f / max(steps, 1));
}

kernel void weigh_windows(int2 windows, int2 size, global const float4* error,
                          global const float4* smooth_error, global float4* fine_error,
                          global float4* mean_error) {
    FOR_EACH_PLACE(windows);
    const int left = min(WINDOW_STEP * x, size.x - 8), top = min(WINDOW_STEP * y, size.y - 8);
    Spectrum rows[8];
    float4 sum = 0;
    UNROLL for (int row = 0; row < 8; ++row) {
        global const float4* line = error + (top + row) * size.x + left;
        rows[row] = spectrum_of(line[0], line[1], line[2], line[3], line[4], line[5], line[6], line[7]);
        sum += rows[row].real[0];
    }
    fine_error[y * windows.x + x] =
        error_of_frequencies(rows) + error_of_edges(smooth_error, size, left, top);
    mean_error[y * windows.x + x] = sum / 32;
}

// What squared errors count for where there is so much texture: fine ones, and a window's mean.
typedef struct {
    float4 fine, mean;
} Visibility;

INLINE Visibility visibility_in(float4 texture) {
    const float4 busy = min(texture * (float4)(232.21f, 22.946f, 503.96f, 0), 511.0f) / 100;
    const float4 fine =
        (float4)(-3.1501f, 1.5725f, -1.6196f, 0) +
        (float4)(20.298f, 6.0754f, 19.179f, 0) /
            ((float4)(0.07383f, 1.17317f, 0.47435f, 0) * busy + (float4)(0.45491f, 0.91195f, 1.05105f, 1));
    const float4 mean =
        (float4)(-5.9282f, 0.22401f, 0.68741f, 0) +
        (float4)(36.641f, 4.5961f, 6.3018f, 0) /
            ((float4)(0.48658f, 0.17039f, 0.38009f, 0) * busy + (float4)(0.67096f, 1.73397f, 0.90165f, 1));
    const Visibility visibility = {fine * fine / 222.65f, mean * mean / 222.65f};
    return visibility;
}

// `drift` is the mean error, blurred widely. Its slope shows as a band.
kernel void sum_errors(int2 windows, global const float4* fine_error, global const float4* mean_error,
                       global const float4* drift, global const float4* texture, global float4* distances) {
    FOR_EACH_PLACE(windows);
    const int place = y * windows.x + x;
    const float4 own = at(drift, windows, x - 3, y - 1);
    const float4 straight = max(squared_slow(own - at(drift, windows, x, y - 1)),
                                squared_slow(own - at(drift, windows, x - 3, y + 2)));
    const float4 slanting = max(squared_slow(own - at(drift, windows, x - 1, y + 1)),
                                squared_slow(own - at(drift, windows, x - 5, y + 1)));
    const float4 band = 10 * max(0.79f * straight, slanting);
    const Visibility visibility = visibility_in(texture[place]);
    distances[place] = sqrt(sum_of(visibility.fine * (fine_error[place] + band) +
                                   visibility.mean * 5.2827f * squared_slow(mean_error[place])));
}

// A cluster of errors shows more than a lone one. Each block gets the worst of the windows whose middle it
// has.
kernel void judge_blocks(int2 blocks, int2 windows, global const float4* lone, global const float4* clustered,
                         global float* distances) {
    FOR_EACH_PLACE(blocks);
    float worst = 0;
    for (int row = max(8 * y - 2, 0) / WINDOW_STEP; row < (8 * y + 6) / WINDOW_STEP; ++row) {
        for (int column = max(8 * x - 2, 0) / WINDOW_STEP; column < (8 * x + 6) / WINDOW_STEP; ++column) {
            worst = max(worst, 0.0387f * at(lone, windows, column, row).x +
                                   0.9613f * at(clustered, windows, column, row).x);
        }
    }
    distances[y * blocks.x + x] = worst;
}
