// A local argument's size is given in elements, not bytes. Another follows it.
//! buffer data int 64 =index
//! wrong: launch two_scratches 64/64 data local:64 local:256
//! mended: launch two_scratches 64/64 data local:256 local:256
kernel void two_scratches(global int *data, local int *first, local int *second)
{
    int i = get_local_id(0);
    first[i] = data[i]; // expect bounds
    barrier(CLK_LOCAL_MEM_FENCE);
    second[i] = first[i / 4];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[i] = second[63 - i];
}
