// Reads SHARE times as many bytes as it writes, and does nothing else.
kernel void move_bytes(global const uint4* restrict in, global uint4* restrict out) {
    uint4 mixed = 0;
    for (int part = 0; part < SHARE; ++part) mixed ^= in[part * get_global_size(0) + get_global_id(0)];
    out[get_global_id(0)] = mixed;
}
