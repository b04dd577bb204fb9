// A sum that does not start at zero, in an unoptimised build, which also spills registers that are set in part.
//! options -cl-opt-disable
//! buffer in int 64 =index
//! buffer out int 64
//! launch unoptimised_sum 64 out in
//! read out
kernel void unoptimised_sum(global int *out, global const int *in)
{
    int sum;
    if (MENDED)
        sum = 0;
    for (int i = 0; i <= get_global_id(0) % 4; i++)
        sum += in[i]; // expect uninitialized
    out[get_global_id(0)] = sum;
}
