// Others change a field that the wrong kernel uses. The twin's loads are widened to fetch it, but it goes unused.
//! buffer header int 4 =1
//! buffer points float 1024 =1
//! buffer out float 256
//! launch weigh 256/128 header points out
typedef struct __attribute__((aligned(16))) {
    int scale, shift, bias, count;
} Header;

kernel void weigh(global Header *restrict header, global float4 *points, global float *restrict out)
{
    int i = get_global_id(0);
    float4 other = points[255 - i]; // expect race
    out[i] = other.x * other.y + (MENDED ? other.z : other.w) + header->scale * header->shift + header->bias;
    points[i].w = i;
    atomic_add(&header->count, i);
}
