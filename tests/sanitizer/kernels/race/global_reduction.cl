// A reduction in global memory has no barrier in its loop. Plain clang would drop the twin's wait for its stores.
//! buffer data float 256 =1
//! launch sum_in_place 256/256 data
kernel void sum_in_place(global float *data)
{
    int i = get_local_id(0);
    for (int stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
#if MENDED
        barrier(CLK_GLOBAL_MEM_FENCE);
#endif
        if (i < stride)
            data[i] += data[i + stride]; // expect race
    }
}
