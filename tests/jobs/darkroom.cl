/*
 * A program with the make-up of a photo editor's: 56 kernels of eight kinds, which share small functions and a table.
 * -DEDITED=N changes the Nth kernel, and no other.
 */
#ifndef EDITED
#define EDITED 0
#endif
#define COLUMN (get_global_id(0) + (__COUNTER__ + 1 == EDITED))

constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant float binomial[5] = {1 / 16.f, 4 / 16.f, 6 / 16.f, 4 / 16.f, 1 / 16.f};

float3 transform(constant float *matrix, float3 v)
{
    return (float3)(dot(vload3(0, matrix), v), dot(vload3(1, matrix), v), dot(vload3(2, matrix), v));
}

float luminance(float3 rgb)
{
    return dot(rgb, (float3)(0.2126f, 0.7152f, 0.0722f));
}

float compress(float x)
{
    return x > 216 / 24389.f ? cbrt(x) : (24389 / 27.f * x + 16) / 116;
}

float expand(float x)
{
    return x > 6 / 29.f ? x * x * x : (116 * x - 16) * 27 / 24389;
}

float3 to_lab(float3 xyz)
{
    float x = compress(xyz.x / 0.9642f), y = compress(xyz.y), z = compress(xyz.z / 0.8249f);
    return (float3)(116 * y - 16, 500 * (x - y), 200 * (y - z));
}

float3 from_lab(float3 lab)
{
    float y = (lab.x + 16) / 116;
    return (float3)(0.9642f * expand(y + lab.y / 500), expand(y), 0.8249f * expand(y - lab.z / 200));
}

float look_up(global const float *curve, int size, float x)
{
    float place = clamp(x, 0.f, 1.f) * (size - 1);
    int below = min((int)place, size - 2);
    return mix(curve[below], curve[below + 1], place - below);
}

float cubic(float x)
{
    x = fabs(x);
    return x < 1 ? (1.5f * x - 2.5f) * x * x + 1 : x < 2 ? ((2.5f - 0.5f * x) * x - 4) * x + 2 : 0;
}

uint scramble(uint x)
{
    x = (x ^ x >> 16) * 0x45d9f3bU;
    return (x ^ x >> 15) * 0x2c1b3c6dU;
}

#define FILTER(name, ...)                                                                                              \
    kernel void name(read_only image2d_t in, write_only image2d_t out, int2 size, __VA_ARGS__)
#define START                                                                                                          \
    int2 at = (int2)(COLUMN, get_global_id(1));                                                                        \
    if (at.x >= size.x || at.y >= size.y)                                                                              \
        return;                                                                                                        \
    float4 pixel = read_imagef(in, nearest, at)

#define TONE(n)                                                                                                        \
    FILTER(tone##n, global const float *curve, float4 gamma)                                                           \
    {                                                                                                                  \
        START;                                                                                                         \
        float before = fmax(luminance(pixel.xyz), 1e-6f);                                                              \
        float after = look_up(curve, 256 << n, (log2(before) + n) / 8);                                                \
        pixel.xyz = n & 1 ? powr(fabs(pixel.xyz * after / before), gamma.xyz) : exp(pixel.xyz * after) - gamma.xyz;    \
        write_imagef(out, at, pixel);                                                                                  \
    }

#define HUE(n)                                                                                                         \
    FILTER(hue##n, constant float *matrices, global const float *curve)                                                \
    {                                                                                                                  \
        START;                                                                                                         \
        float3 lab = to_lab(transform(matrices, pixel.xyz));                                                           \
        float chroma = hypot(lab.y, lab.z), hue = atan2(lab.z, lab.y);                                                 \
        hue += look_up(curve, 64 * n, hue / (2 * M_PI_F) + 0.5f);                                                      \
        lab.yz = chroma * (n & 1 ? (float2)(cos(hue), sin(hue)) : (float2)(native_cos(hue), native_sin(hue)));         \
        write_imagef(out, at, (float4)(transform(matrices + 9, from_lab(lab)), pixel.w));                              \
    }

#define SMOOTH(n)                                                                                                      \
    FILTER(smooth##n, float sharpness)                                                                                 \
    {                                                                                                                  \
        START;                                                                                                         \
        float4 sum = 0;                                                                                                \
        for (int y = -n; y <= n; y++)                                                                                  \
            for (int x = 0; x < 5; x++) {                                                                              \
                float3 other = read_imagef(in, nearest, at + (int2)(x - 2, y) * n).xyz;                                \
                sum += binomial[x] * exp(-sharpness * distance(other, pixel.xyz)) * (float4)(other, 1);                \
            }                                                                                                          \
        write_imagef(out, at, sum / sum.w);                                                                            \
    }

#define WARP(n)                                                                                                        \
    FILTER(warp##n, float2 centre, float4 lens)                                                                        \
    {                                                                                                                  \
        START;                                                                                                         \
        float2 from = convert_float2(at) - centre;                                                                     \
        float radius = length(from) / (n * lens.w);                                                                    \
        from = centre + from * (lens.x + radius * (lens.y + radius * lens.z)) * (n & 1 ? atan(radius) : 1);            \
        float2 corner = floor(from);                                                                                   \
        pixel.xyz = 0;                                                                                                 \
        for (int y = -1; y <= 2; y++)                                                                                  \
            for (int x = -1; x <= 2; x++)                                                                              \
                pixel.xyz += cubic(corner.x + x - from.x) * cubic(corner.y + y - from.y) *                             \
                             read_imagef(in, nearest, convert_int2(corner) + (int2)(x, y)).xyz;                        \
        write_imagef(out, at, pixel);                                                                                  \
    }

#define MEDIAN(n)                                                                                                      \
    FILTER(median##n, float threshold)                                                                                 \
    {                                                                                                                  \
        START;                                                                                                         \
        float near[9];                                                                                                 \
        for (int i = 0; i < 9; i++)                                                                                    \
            near[i] = luminance(read_imagef(in, nearest, at + (int2)(i % 3 - 1, i / 3 - 1) * n).xyz);                  \
        for (int turn = 0; turn < 9; turn++)                                                                           \
            for (int i = turn & 1; i < 8; i += 2) {                                                                    \
                float low = fmin(near[i], near[i + 1]);                                                                \
                near[i + 1] = fmax(near[i], near[i + 1]);                                                              \
                near[i] = low;                                                                                         \
            }                                                                                                          \
        float own = luminance(pixel.xyz);                                                                              \
        write_imagef(out, at, fabs(own - near[4]) > threshold ? pixel * (near[4] / own) : pixel);                      \
    }

#define GRAIN(n)                                                                                                       \
    FILTER(grain##n, uint seed, float strength)                                                                        \
    {                                                                                                                  \
        START;                                                                                                         \
        float noise = 0;                                                                                               \
        for (int octave = 0; octave <= n % 3; octave++) {                                                              \
            uint first = scramble(seed + (at.x >> octave) + n * size.x * (at.y >> octave));                            \
            noise += ldexp(sqrt(-2 * log((first + 1.f) * 0x1p-32f)) * cos(scramble(first) * 0x1p-29f), -octave);       \
        }                                                                                                              \
        pixel.xyz += strength * noise * smoothstep(0.f, 0.1f * n, luminance(pixel.xyz));                               \
        write_imagef(out, at, pixel);                                                                                  \
    }

#define BLEND(n)                                                                                                       \
    FILTER(blend##n, read_only image2d_t layer, int mode, float opacity)                                               \
    {                                                                                                                  \
        START;                                                                                                         \
        float3 a = pixel.xyz, b = read_imagef(layer, nearest, at / n).xyz;                                             \
        switch (mode) {                                                                                                \
        case 0: b = 1 - (1 - a) * (1 - b); break;                                                                      \
        case 1: b = select(2 * a * b, 1 - 2 * (1 - a) * (1 - b), a > 0.5f); break;                                     \
        case 2: b = fmin(a / fmax(1 - b, 1e-4f), (float)n); break;                                                     \
        case 3: b = sqrt(fabs(a * b)); break;                                                                          \
        case 4: b = 2 * a * b / (a + b); break;                                                                        \
        case 5: b = from_lab((float3)(100 * luminance(a), to_lab(b).yz)); break;                                       \
        }                                                                                                              \
        write_imagef(out, at, (float4)(mix(a, b, opacity), pixel.w));                                                  \
    }

#define SURVEY(n)                                                                                                      \
    kernel void survey##n(read_only image2d_t in, global uint *histogram, global float4 *moments)                      \
    {                                                                                                                  \
        local uint bins[32 * n];                                                                                       \
        local float4 sums[256];                                                                                        \
        uint id = get_local_id(1) * 16 + get_local_id(0);                                                              \
        if (id < 32 * n)                                                                                               \
            bins[id] = 0;                                                                                              \
        float y = luminance(read_imagef(in, nearest, (int2)(COLUMN, get_global_id(1))).xyz);                           \
        sums[id] = (float4)(y, y * y, log(y + 1e-6f), compress(y));                                                    \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                                  \
        atomic_inc(&bins[clamp((int)(y * 32 * n), 0, 32 * n - 1)]);                                                    \
        for (uint step = 128; step; step /= 2) {                                                                       \
            if (id < step)                                                                                             \
                sums[id] += sums[id + step];                                                                           \
            barrier(CLK_LOCAL_MEM_FENCE);                                                                              \
        }                                                                                                              \
        if (id < 32 * n)                                                                                               \
            atomic_add(&histogram[id], bins[id]);                                                                      \
        if (id == 0)                                                                                                   \
            moments[get_group_id(1) * get_num_groups(0) + get_group_id(0)] = sums[0];                                  \
    }

#define SEVEN(KIND) KIND(1) KIND(2) KIND(3) KIND(4) KIND(5) KIND(6) KIND(7)
SEVEN(TONE) SEVEN(HUE) SEVEN(SMOOTH) SEVEN(WARP) SEVEN(MEDIAN) SEVEN(GRAIN) SEVEN(BLEND) SEVEN(SURVEY)
