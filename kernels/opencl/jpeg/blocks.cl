// JPEG's transform, and the choice of each block's levels. A float4 holds Y, Cb and Cr.

// Half the cosine of so many sixteenths of a half turn.
constant float half_cosines[9] = {
    0.5f, 0.49039264f, 0.46193977f, 0.41573481f, 0.35355339f, 0.27778512f, 0.19134172f, 0.09754516f, 0};

INLINE float wave(int frequency, int place) {
    const int turn = frequency * (2 * place + 1) % 32, angle = turn > 16 ? 32 - turn : turn;
    return frequency == 0 ? half_cosines[4] : angle > 8 ? -half_cosines[16 - angle] : half_cosines[angle];
}

// Transforms each row, and makes it a column. Twice over, that is the whole transform.
INLINE void transform_rows(const float4* block, float4* turned, bool is_inverse) {
    for (int row = 0; row < 8; ++row) {
        UNROLL for (int to = 0; to < 8; ++to) {
            float4 sum = 0;
            UNROLL for (int from = 0; from < 8; ++from) sum +=
                block[8 * row + from] * (is_inverse ? wave(from, to) : wave(to, from));
            turned[8 * to + row] = sum;
        }
    }
}

// What a step of Cb and of Cr does to red, green and blue.
#define OF_CB (float4)(0, -0.344136f, 1.772f, 0)
#define OF_CR (float4)(1.402f, -0.714136f, 0, 0)

// A picture's last pixels go on beyond its edges.
INLINE int4 colour_at(global const uchar* pixels, int2 picture, int x, int y) {
    global const uchar* pixel = pixels + 3 * (min(y, picture.y - 1) * picture.x + min(x, picture.x - 1));
    return (int4)(pixel[2], pixel[1], pixel[0], 0);
}

kernel void transform(int2 blocks, int2 picture, global const uchar* pixels, int2 size,
                      global const float* linear, global float4* coefficients, global float4* light) {
    FOR_EACH_PLACE(blocks);
    float4 block[64], turned[64];
    for (int place = 0; place < 64; ++place) {
        const int column = 8 * x + place % 8, row = 8 * y + place / 8;
        const int4 colour = colour_at(pixels, picture, column, row);
        const float luma = 0.299f * colour.x + 0.587f * colour.y + 0.114f * colour.z;
        block[place] = (float4)(luma - 128, (colour.z - luma) / OF_CB.z, (colour.x - luma) / OF_CR.x, 0);
        if (column < size.x && row < size.y)
            light[row * size.x + column] = absorbed(linear, colour.x, colour.y, colour.z);
    }
    transform_rows(block, turned, false);
    transform_rows(turned, block, false);
    for (int frequency = 0; frequency < 64; ++frequency)
        coefficients[64 * (y * blocks.x + x) + frequency] = block[frequency];
}

// It rounds where a decoder does.
kernel void decode(int2 blocks, global const short4* levels, global const float4* steps, int2 size,
                   global const float* linear, global float4* light) {
    FOR_EACH_PLACE(blocks);
    float4 block[64], turned[64];
    for (int frequency = 0; frequency < 64; ++frequency) {
        block[frequency] = convert_float4(levels[64 * (y * blocks.x + x) + frequency]) * steps[frequency];
    }
    transform_rows(block, turned, true);
    transform_rows(turned, block, true);
    for (int place = 0; place < 64; ++place) {
        const int column = 8 * x + place % 8, row = 8 * y + place / 8;
        const float4 stored = convert_float4(convert_int4(clamp(block[place] + 128.5f, 0.0f, 255.0f))) -
                              (float4)(0, 128, 128, 0);
        const int4 colour =
            convert_int4(clamp(stored.x + OF_CB * stored.y + OF_CR * stored.z + 0.5f, 0.0f, 255.0f));
        if (column < size.x && row < size.y)
            light[row * size.x + column] = absorbed(linear, colour.x, colour.y, colour.z);
    }
}

// For each block, how strongly the eye's three channels follow Y, Cb and Cr: a mean of squares.
kernel void find_responses(int2 blocks, int2 picture, global const uchar* pixels, int2 size,
                           global const float4* seen, global const float* linear, global const float* gains,
                           global float4* responses) {
    FOR_EACH_PLACE(blocks);
    float4 to_luma = 0, to_cb = 0, to_cr = 0;
    for (int sample = 0; sample < 16; ++sample) {
        const int column = 8 * x + 2 * (sample % 4) + sample / 4 % 2,
                  row = 8 * y + 2 * (sample / 4) + sample % 2;
        const int4 colour = min(colour_at(pixels, picture, column, row), 254);
        const float4 gain = gain_at(gains, absorbed(linear, colour.x, colour.y, colour.z));
        const float4 shows =
            prominence(at(seen, size, column, row).y, brightness_beside(seen, size, column, row));
        const float4 red = shows * opposed(gain * OF_RED) * (linear[colour.x + 1] - linear[colour.x]);
        const float4 green = shows * opposed(gain * OF_GREEN) * (linear[colour.y + 1] - linear[colour.y]);
        const float4 blue = shows * opposed(gain * OF_BLUE) * (linear[colour.z + 1] - linear[colour.z]);
        const float4 luma = red + green + blue, cb = OF_CB.y * green + OF_CB.z * blue,
                     cr = OF_CR.x * red + OF_CR.y * green;
        to_luma += luma * luma / 16;
        to_cb += cb * cb / 16;
        to_cr += cr * cr / 16;
    }
    responses += 3 * (y * blocks.x + x);
    responses[0] = to_luma;
    responses[1] = to_cb;
    responses[2] = to_cr;
}

// Each block's `BlockWeights`.
kernel void weigh_blocks(int2 blocks, global const float4* responses, int2 windows,
                         global const float4* texture, global float4* weights) {
    FOR_EACH_PLACE(blocks);
    const Visibility visibility =
        visibility_in(at(texture, windows, 8 * x / WINDOW_STEP, 8 * y / WINDOW_STEP));
    const int first = 3 * (y * blocks.x + x);
    const float4 parts[3] = {visibility.fine * (float4)(1.1f, 1, 0, 0),
                             visibility.fine * (float4)(0, 0, 1, 0),
                             visibility.mean * SLOW_SCALE * SLOW_SCALE};
    for (int part = 0; part < 3; ++part) {
        weights[first + part] =
            (float4)(sum_of(parts[part] * responses[first]), sum_of(parts[part] * responses[first + 1]),
                     sum_of(parts[part] * responses[first + 2]), 0);
    }
}

constant uchar zigzag[64] = {0,  1,  8,  16, 9,  2,  3,  10, 17, 24, 32, 25, 18, 11, 4,  5,
                             12, 19, 26, 33, 40, 48, 41, 34, 27, 20, 13, 6,  7,  14, 21, 28,
                             35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23, 30, 37, 44, 51,
                             58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63};

// About what a level takes after so many zeros, with the codes that such pictures get.
INLINE float bits_for(int zeros, int level) {
    const int digits = 32 - clz(level), zero_digits = 32 - clz(zeros);
    return 1.6f + 1.4f * digits + zero_digits * (0.8f + 0.5f * digits);
}

// The levels with the least sum of error and bits, by the cheapest path from one level that is kept to the
// next. `stakes` is what the square of a step's error costs, in bits. All is in zigzag order.
INLINE void choose_levels(const float* amounts, const float* stakes, short* levels) {
    // For each level that might be kept: its place, and the cheapest path that ends there.
    int places[64], before[64], chosen[64];
    float costs[64];
    places[0] = costs[0] = 0;
    int count = 1, best_end = 0;
    for (int place = 1; place < 64; ++place) {
        const float amount = fabs(amounts[place]);
        if (amount <= 0.5f) continue;
        places[count] = place;
        costs[count] = MAXFLOAT;
        const int nearest = (int)(amount + 0.5f);
        for (int level = max(nearest - 1, 1); level <= nearest; ++level) {
            // Beside dropping it.
            const float change = stakes[place] * level * (level - 2 * amount);
            // What lies before the cheapest end so far is hardly ever a better start.
            for (int last = best_end; last < count; ++last) {
                const float cost = costs[last] + change + bits_for(place - places[last] - 1, level);
                if (cost >= costs[count]) continue;
                costs[count] = cost;
                before[count] = last;
                chosen[count] = level;
            }
        }
        if (costs[count] < costs[best_end]) best_end = count;
        ++count;
    }
    levels[0] = (short)rint(amounts[0]);
    for (int place = 1; place < 64; ++place) levels[place] = 0;
    for (int kept = best_end; kept > 0; kept = before[kept]) {
        levels[places[kept]] = (short)(amounts[places[kept]] < 0 ? -chosen[kept] : chosen[kept]);
    }
}

// `prices` has what a bit may cost each block in squared distance.
kernel void quantise(int2 blocks, global const float4* coefficients, global const float4* steps,
                     global const float4* weights, global const float4* frequencies,
                     global const float* prices, global short4* levels) {
    FOR_EACH_PLACE(blocks);
    const int block = y * blocks.x + x;
    const float4 first = weights[3 * block], second = weights[3 * block + 1], third = weights[3 * block + 2];
    float amounts[3][64], stakes[3][64];
    short chosen[3][64];
    for (int place = 0; place < 64; ++place) {
        const int frequency = zigzag[place];
        const float4 step = steps[frequency], parts = frequencies[frequency];
        const float4 amount = coefficients[64 * block + frequency] / step;
        const float4 stake =
            (parts.x * first + parts.y * second + parts.z * third) * step * step / prices[block];
        amounts[0][place] = amount.x, amounts[1][place] = amount.y, amounts[2][place] = amount.z;
        stakes[0][place] = stake.x, stakes[1][place] = stake.y, stakes[2][place] = stake.z;
    }
    for (int channel = 0; channel < 3; ++channel)
        choose_levels(amounts[channel], stakes[channel], chosen[channel]);
    for (int place = 0; place < 64; ++place) {
        levels[64 * block + zigzag[place]] =
            (short4)(chosen[0][place], chosen[1][place], chosen[2][place], 0);
    }
}

// A block's errors also show in those within `reach`, so its price follows their distances too. The `powers`
// say how eagerly it rises and falls.
kernel void set_prices(int2 blocks, global const float* distances, float aim, float2 powers, int reach,
                       global float* prices) {
    FOR_EACH_PLACE(blocks);
    const int block = y * blocks.x + x;
    float worst = 0;
    for (int row = max(y - reach, 0); row <= min(y + reach, blocks.y - 1); ++row) {
        for (int column = max(x - reach, 0); column <= min(x + reach, blocks.x - 1); ++column)
            worst = max(worst, distances[row * blocks.x + column]);
    }
    const float factor = worst > aim ? pow(aim / worst, powers.y)
                                     : pow(aim / max(0.5f * (distances[block] + worst), 0.01f), powers.x);
    prices[block] = clamp(prices[block] * clamp(factor, 0.1f, 4.0f), 1e-6f * aim * aim, 0.15f * aim * aim);
}
