// From pixels to what the eye's cones answer. A float4 holds a place's three channels.

// Runs the rest of a kernel once for each place (x, y) of a plane.
#define FOR_EACH_PLACE(size)                              \
    const int x = get_global_id(0), y = get_global_id(1); \
    if (x >= (size).x || y >= (size).y) return

INLINE float4 at(global const float4* plane, int2 size, int x, int y) {
    return plane[clamp(y, 0, size.y - 1) * size.x + clamp(x, 0, size.x - 1)];
}

// What three kinds of cones absorb of red, green and blue light.
#define OF_RED (float4)(0.34804f, 0.26923f, 0.08821f, 0)
#define OF_GREEN (float4)(0.57781f, 0.76725f, 0.15858f, 0)
#define OF_BLUE (float4)(0.05446f, 0.03669f, 0.71286f, 0)
#define IN_THE_DARK (float4)(0.77415f, 0.92013f, 10.6524f, 0)

// `linear` gives the light of each of 256 levels.
INLINE float4 absorbed(global const float* linear, int red, int green, int blue) {
    return OF_RED * linear[red] + OF_GREEN * linear[green] + OF_BLUE * linear[blue] + IN_THE_DARK;
}

// Cones adapt to the light around them. `gains` has GAINS_A_UNIT entries for each unit of that.
INLINE float4 gain_at(global const float* gains, float4 light) {
    const float4 place = light * GAINS_A_UNIT;
    const int4 below = convert_int4(place);
    const float4 low = (float4)(gains[below.x], gains[below.y], gains[below.z], 0);
    const float4 high = (float4)(gains[below.x + 1], gains[below.y + 1], gains[below.z + 1], 0);
    return low + (high - low) * (place - convert_float4(below));
}

// Red against green, brightness, and blue.
INLINE float4 opposed(float4 cones) {
    return (float4)(1.01612f, 1.43571f, 0, 0) * cones.x + (float4)(-0.98248f, 0.89604f, 0, 0) * cones.y +
           (float4)(0, 0, 1, 0) * cones.z;
}

// How much of a difference shows at a place. Colour fades in bright light, and beside an edge.
INLINE float4 prominence(float brightness, float4 brightness_beside) {
    const float4 steps = (brightness_beside - brightness) * (brightness_beside - brightness);
    const float edge = max(max(steps.x, steps.y), max(steps.z, steps.w));
    const float4 halving = (float4)(275.19f, 18599.4f, 410.9f, 1);
    const float4 glare = (float4)(1, 0, 1, 0) * (brightness / 106.958f) + 1;
    return halving / ((halving + edge) * glare);
}

INLINE float4 brightness_beside(global const float4* seen, int2 size, int x, int y) {
    return (float4)(at(seen, size, x - 1, y).y, at(seen, size, x + 1, y).y, at(seen, size, x, y - 1).y,
                    at(seen, size, x, y + 1).y);
}

// One pass of a Gaussian blur, with weights of its own for each channel. `way` is (1, 0) or (0, 1).
INLINE float4 blurred_at(global const float4* plane, int2 size, int x, int y, int2 way,
                         global const float4* weights, int reach) {
    const int place = x * way.x + y * way.y, length = size.x * way.x + size.y * way.y;
    const int stride = way.x + way.y * size.x;
    plane += y * size.x + x;
    float4 sum = weights[0] * plane[0];
    if (place >= reach && place + reach < length) {
        for (int tap = 1; tap <= reach; ++tap)
            sum += weights[tap] * (plane[-tap * stride] + plane[tap * stride]);
        return sum;
    }
    float4 whole = weights[0];
    for (int tap = max(-reach, -place); tap <= min(reach, length - 1 - place); ++tap) {
        if (tap == 0) continue;
        sum += weights[abs(tap)] * plane[tap * stride];
        whole += weights[abs(tap)];
    }
    return sum / whole;
}

kernel void blur(int2 size, global const float4* plane, int2 way, global const float4* weights, int reach,
                 global float4* blurred) {
    FOR_EACH_PLACE(size);
    blurred[y * size.x + x] = blurred_at(plane, size, x, y, way, weights, reach);
}

// `across` is the light, blurred along its rows.
kernel void see(int2 size, global const float4* light, global const float4* across,
                global const float4* weights, global const float* gains, global float4* seen) {
    FOR_EACH_PLACE(size);
    const float4 around = blurred_at(across, size, x, y, (int2)(0, 1), weights, ADAPTING_REACH);
    seen[y * size.x + x] = opposed(light[y * size.x + x] * gain_at(gains, around));
}
