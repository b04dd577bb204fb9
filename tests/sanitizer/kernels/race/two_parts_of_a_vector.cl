// Two waves set different lanes of one vector. Each stores all of it, so one may undo what the other did.
//! buffer points float 256 =index
//! launch share_vectors 128/128 points
kernel void share_vectors(global float4 *points)
{
    int i = get_global_id(0);
    if (i < 64)
        points[i].xz = (float2)(-i, i); // expect race
    if (MENDED)
        barrier(CLK_GLOBAL_MEM_FENCE);
    if (i >= 64)
        points[i - 64].yw = (float2)(i, -i);
}
