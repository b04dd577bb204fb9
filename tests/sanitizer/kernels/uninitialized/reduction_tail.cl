// Work-items past the end of the data leave their part of a reduction unset.
//! buffer in float 100 =1
//! buffer out float 1
//! launch reduction_tail 128/128 out in local:512 100
//! read out
kernel void reduction_tail(global float *out, global const float *in, local float *partial, int count)
{
    int i = get_local_id(0);
    if (i < count)
        partial[i] = in[i];
    else if (MENDED)
        partial[i] = 0;
    for (int stride = get_local_size(0) / 2; stride; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < stride)
            partial[i] += partial[i + stride]; // expect uninitialized
    }
    if (i == 0)
        *out = partial[0];
}
