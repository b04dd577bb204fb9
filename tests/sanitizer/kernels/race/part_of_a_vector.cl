// Others read a lane that the kernel sets. The twin's stores are as wide, but only put back what the others read.
//! buffer points float 512 =index
//! buffer out float 128
//! launch set_lanes 128/128 points out
kernel void set_lanes(global float4 *points, global float *out)
{
    local float3 directions[128];
    int i = get_global_id(0);
    directions[i] = points[i].xyz;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    directions[i].x = -i;
    points[i].zw = (float2)(-i, i);
    out[i] = MENDED ? directions[127 - i].y : directions[127 - i].x; // expect race
    out[i] += MENDED ? points[127 - i].y : points[127 - i].z; // expect race
}
