// The weights of the filters that smooth, for the convolutions and for a prefilter.

// As the host's `FilterKind`.
#define BOX 0
#define GAUSSIAN 1

// Along one axis.
INLINE uint weight_of(int kind, int radius, int tap) {
    if (kind == BOX) return 1;
    return abs(tap) == radius ? 1 : tap == 0 && radius == 2 ? 6 : 2 * radius;
}

INLINE uint total_weight(int kind, int radius) {
    return kind == BOX ? (2 * radius + 1) * (2 * radius + 1) : 1 << 4 * radius;
}

// Exact for every sum that can occur.
#define ROUNDED_MEAN(sums, total) (((sums) + (total) / 2) * (((1u << 24) + (total)-1) / (total)) >> 24)
