// A sum does not start at zero. The other variables are set late, or in part, which is no mistake.
//! buffer in float 256 =index
//! buffer out double 64
//! launch unset_sum 64 out in 4
//! read out
kernel void unset_sum(global double *out, global const float *in, int count)
{
    double sum; // expect uninitialized
    float3 last;
    short grid[2][3];
    bool is_large;
    char3 bytes;
    global const float *next;
    if (MENDED)
        sum = 0;
    for (int i = 0; i < count; i++) {
        next = i ? next + 64 : in + get_global_id(0);
        float value = *next;
        if (i > 0 && is_large)
            sum += last.y - bytes.z;
        last.y = bytes.z = grid[i % 2][i / 2] = value;
        is_large = value > 30;
    }
    out[get_global_id(0)] = sum + grid[get_global_id(0) % 2][1];
}
