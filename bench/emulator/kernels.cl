/* Every kernel reads `in` and writes one value for each work-item or group to `out`. WIDTH comes from the host. */

kernel void product(global const float *in, global float *out)
{
    int x = get_global_id(0), y = get_global_id(1);
    global const float *a = in + WIDTH * WIDTH, *b = in;
    float sum = 0;
    for (int k = 0; k < WIDTH; k++)
        sum += a[y * WIDTH + k] * b[k * WIDTH + x];
    out[y * WIDTH + x] = sum;
}

kernel void tiled_product(global const float *in, global float *out)
{
    local float tile_a[16][16], tile_b[16][16];
    int x = get_global_id(0), y = get_global_id(1), column = get_local_id(0), row = get_local_id(1);
    global const float *a = in + WIDTH * WIDTH, *b = in;
    float sum = 0;
    for (int start = 0; start < WIDTH; start += 16) {
        tile_a[row][column] = a[y * WIDTH + start + column];
        tile_b[row][column] = b[(start + row) * WIDTH + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
            sum += tile_a[row][k] * tile_b[k][column];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[y * WIDTH + x] = sum;
}

kernel void reduction(global const float *in, global float *out)
{
    local float partial[256];
    int item = get_local_id(0);
    partial[item] = in[get_global_id(0)];
    for (int stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < stride)
            partial[item] += partial[item + stride];
    }
    if (item == 0)
        out[get_group_id(0)] = partial[0];
}

#define RIGHT(x, n) rotate((x), 32u - (n))

/* SHA-256's compression of one block, with made-up constants. */
kernel void hash(global const uint *in, global float *out)
{
    uint w[16], a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, seed = in[get_global_id(0)];
#pragma unroll
    for (uint i = 0; i < 16; i++)
        w[i] = seed + i * (uint)get_global_id(0);
#pragma unroll
    for (uint i = 0; i < 64; i++) {
        uint early = w[(i + 1) % 16], late = w[(i + 14) % 16];
        if (i >= 16)
            w[i % 16] += (RIGHT(early, 7) ^ RIGHT(early, 18) ^ early >> 3) + w[(i + 9) % 16] +
                         (RIGHT(late, 17) ^ RIGHT(late, 19) ^ late >> 10);
        uint first = h + (RIGHT(e, 6) ^ RIGHT(e, 11) ^ RIGHT(e, 25)) + bitselect(g, f, e) + i * 0x9e3779b9 + w[i % 16];
        uint second = (RIGHT(a, 2) ^ RIGHT(a, 13) ^ RIGHT(a, 22)) + bitselect(a, b, a ^ c);
        h = g, g = f, f = e, e = d + first, d = c, c = b, b = a, a = first + second;
    }
    out[get_global_id(0)] = (a ^ b ^ c ^ d ^ e ^ f ^ g ^ h) % 65536;
}

kernel void image_blur(read_only image2d_t in, global float *out)
{
    const sampler_t sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    int2 place = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++)
            sum += read_imagef(in, sampler, place + (int2)(x, y)) * (float)((2 - abs(x)) * (2 - abs(y)));
    }
    out[place.y * WIDTH + place.x] = dot(sum, (float4)(0.3f, 0.5f, 0.1f, 0.1f));
}

kernel void buffer_blur(global const float *in, global float *out)
{
    int2 place = (int2)(get_global_id(0), get_global_id(1));
    float sum = 0;
    for (int y = -2; y <= 2; y++) {
        for (int x = -2; x <= 2; x++)
            sum += in[max(place.y + y, 0) * WIDTH + clamp(place.x + x, 0, WIDTH - 1)];
    }
    out[place.y * WIDTH + place.x] = sum / 25;
}

/* The sanitizer's worst cases: no arithmetic, no `const`, and places that follow no pattern. */
kernel void copy(global float *in, global float *out)
{
    out[get_global_id(0)] = in[get_global_id(0)];
}

kernel void lookup(global const uint *in, global float *out)
{
    local uint table[256];
    table[get_local_id(0)] = get_local_id(0) * 0x9e3779b9;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint state = in[get_global_id(0)] + get_global_id(0);
    for (int i = 0; i < 16; i++)
        state = (state >> 8) ^ table[state % 256];
    out[get_global_id(0)] = state % 65536;
}

/* Arithmetic alone: the same products, sums and FMAs in each type. */
#define ARITHMETIC(name, T, S, first)                                                                                  \
    kernel void name(global const float *in, global float *out)                                                        \
    {                                                                                                                  \
        T x = (S)(in[get_global_id(0)] / 17), y = x, z = (T)(S)0.25f;                                                  \
        first += (S)0.03f;                                                                                             \
        _Pragma("unroll") for (int i = 0; i < 64; i++)                                                                 \
        {                                                                                                              \
            y = fma(y, x, z);                                                                                          \
            z = fma(z, x, x);                                                                                          \
            T mean = (y + z) * (S)0.01f;                                                                               \
            z = z * x;                                                                                                 \
            y = fma(y, x, mean);                                                                                       \
        }                                                                                                              \
        x = y + z;                                                                                                     \
        out[get_global_id(0)] = dot(x, (T)1);                                                                          \
    }

ARITHMETIC(floats, float, float, x)
#ifdef __AMDGCN__
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
ARITHMETIC(halves, half, half, x)
ARITHMETIC(half_pairs, half2, half, x.x)
#endif
