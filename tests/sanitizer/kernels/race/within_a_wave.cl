// Two neighbours in one wave write different values to one element.
//! buffer out int 64
//! buffer points float 128 =index
//! launch halve_index 64/64 out points
kernel void halve_index(global int *out, global float4 *points)
{
    int i = get_global_id(0);
    out[MENDED ? i : i / 2] = i; // expect race
    points[i / 2].yw = (float2)(i / 2, MENDED ? -(i / 2) : -i); // expect race
}
