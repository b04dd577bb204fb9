/*
 * A kernel for each extension and feature, which calls its built-ins. The test defines PROBE_NAME for each row of the
 * feature table that a GPU has, and then looks for the kernel probe_NAME, so a row without a probe fails.
 */
#ifdef PROBE_cl_khr_byte_addressable_store
kernel void probe_cl_khr_byte_addressable_store(global char *bytes, global short *shorts)
{
    bytes[get_global_id(0)] = shorts[1]++;
}
#endif

#ifdef PROBE_cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void probe_cl_khr_fp16(global half *p, global half2 *pairs)
{
    p[0] = sqrt(p[1]) + exp(p[2]) + convert_half_rtz(vload_half(3, p));
    pairs[0] = fma(pairs[1], pairs[2], pairs[3]);
}
#endif

#define USE_DOUBLES(p) p[0] = sqrt(p[1]) + exp(p[2]) + convert_double_rtz((long)p[3])
#ifdef PROBE_cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void probe_cl_khr_fp64(global double *p)
{
    USE_DOUBLES(p);
}
#endif

#define BASE_ATOMICS(name, space, type)                                                                                \
    kernel void probe_##name(space type *p)                                                                            \
    {                                                                                                                  \
        p[1] = atom_add(p, 1) + atom_sub(p, 2) + atom_xchg(p, 3) + atom_inc(p) + atom_dec(p) + atom_cmpxchg(p, 4, 5);  \
    }
#define EXTENDED_ATOMICS(name, space, type)                                                                            \
    kernel void probe_##name(space type *p)                                                                            \
    {                                                                                                                  \
        p[1] = atom_min(p, 1) + atom_max(p, 2) + atom_and(p, 3) + atom_or(p, 4) + atom_xor(p, 5);                      \
    }
#ifdef PROBE_cl_khr_global_int32_base_atomics
#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
BASE_ATOMICS(cl_khr_global_int32_base_atomics, global, int)
#endif
#ifdef PROBE_cl_khr_global_int32_extended_atomics
#pragma OPENCL EXTENSION cl_khr_global_int32_extended_atomics : enable
EXTENDED_ATOMICS(cl_khr_global_int32_extended_atomics, global, uint)
#endif
#ifdef PROBE_cl_khr_local_int32_base_atomics
#pragma OPENCL EXTENSION cl_khr_local_int32_base_atomics : enable
BASE_ATOMICS(cl_khr_local_int32_base_atomics, local, uint)
#endif
#ifdef PROBE_cl_khr_local_int32_extended_atomics
#pragma OPENCL EXTENSION cl_khr_local_int32_extended_atomics : enable
EXTENDED_ATOMICS(cl_khr_local_int32_extended_atomics, local, int)
#endif
#ifdef PROBE_cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
BASE_ATOMICS(cl_khr_int64_base_atomics, global, long)
#endif
#ifdef PROBE_cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
EXTENDED_ATOMICS(cl_khr_int64_extended_atomics, local, ulong)
#endif

#define USE_SUB_GROUPS(p)                                                                                              \
    p[get_sub_group_local_id()] = get_sub_group_size() + get_max_sub_group_size() + get_num_sub_groups() +             \
                                  get_sub_group_id() + sub_group_all(p[0]) + sub_group_any(p[1]);                      \
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);                                                                           \
    p[0] = sub_group_broadcast(p[2], 1) + sub_group_reduce_add(p[3]) + sub_group_scan_inclusive_max(p[4]) +            \
           sub_group_scan_exclusive_min((float)p[5])
#ifdef PROBE_cl_khr_subgroups
kernel void probe_cl_khr_subgroups(global int *p)
{
    USE_SUB_GROUPS(p);
}
#endif

#ifdef PROBE_cl_khr_3d_image_writes
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
kernel void probe_cl_khr_3d_image_writes(write_only image3d_t image)
{
    write_imagef(image, (int4)(1), (float4)(2));
    write_imageui(image, (int4)(3), (uint4)(4));
}
#endif

#ifdef PROBE_cl_khr_depth_images
kernel void probe_cl_khr_depth_images(read_only image2d_depth_t in, write_only image2d_array_depth_t out, sampler_t how)
{
    write_imagef(out, (int4)(get_image_width(in)), read_imagef(in, how, (float2)(0.5f)));
}
#endif

#ifdef PROBE_cl_amd_media_ops
#pragma OPENCL EXTENSION cl_amd_media_ops : enable
kernel void probe_cl_amd_media_ops(global uint4 *v, global uint *p, global float4 *f)
{
    v[0] = amd_bitalign(v[1], v[2], v[3]) + amd_bytealign(v[1], v[2], v[3]) + amd_lerp(v[1], v[2], v[3]);
    p[0] = amd_sad(p[1], p[2], p[3]) + amd_sadhi(p[1], p[2], p[3]) + amd_sad4(v[1], v[2], p[3]) + amd_pack(f[1]);
    f[0] = amd_unpack0(v[1]) + amd_unpack1(v[1]) + amd_unpack2(p[1]) + amd_unpack3(p[1]);
}
#endif

#ifdef PROBE_cl_amd_media_ops2
#pragma OPENCL EXTENSION cl_amd_media_ops2 : enable
kernel void probe_cl_amd_media_ops2(global uint *p, global int2 *s, global float *f, global ulong *l)
{
    p[0] = amd_bfe(p[1], p[2], p[3]) + amd_bfm(p[1], p[2]) + amd_msad(p[1], p[2], p[3]) + amd_sadd(p[1], p[2], p[3]) +
           amd_sadw(p[1], p[2], p[3]) + amd_max3(p[1], p[2], p[3]);
    s[0] = amd_bfe(s[1], (uint2)(p[1]), (uint2)(p[2])) + amd_min3(s[1], s[2], s[3]);
    f[0] = amd_median3(f[1], f[2], f[3]);
    l[0] = amd_qsad(l[1], p[1], l[2]) + amd_mqsad(l[1], p[1], l[2]);
}
#endif

/* Images are in every version of the language, and have a feature's name only in 3.0. */
#ifdef __IMAGE_SUPPORT__
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

kernel void probe___opencl_c_images(read_only image2d_t flat, read_only image3d_t solid, write_only image2d_t out,
                                    sampler_t given)
{
    write_imageui(out, get_image_dim(flat), read_imageui(flat, nearest, (int2)(0)));
    write_imagef(out, (int2)(get_image_depth(solid)), read_imagef(solid, given, (float4)(0.5f)));
}

#if __OPENCL_C_VERSION__ >= 120
kernel void probe_later_images(read_only image1d_t line, read_only image1d_buffer_t buffer,
                               read_only image1d_array_t lines, read_only image2d_array_t planes,
                               write_only image2d_array_t out)
{
    write_imagei(out, (int4)(get_image_array_size(lines)),
                 read_imagei(line, 0) + read_imagei(buffer, 1) + read_imagei(lines, nearest, (int2)(2)) +
                     read_imagei(planes, (int4)(3)));
}
#endif
#endif

#ifdef PROBE___opencl_c_3d_image_writes
kernel void probe___opencl_c_3d_image_writes(write_only image3d_t image)
{
    write_imagei(image, (int4)(1), (int4)(2));
}
#endif

#ifdef PROBE___opencl_c_read_write_images
kernel void probe___opencl_c_read_write_images(read_write image2d_t image)
{
    write_imagef(image, (int2)(0), read_imagef(image, (int2)(1)));
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
}
#endif

#ifdef PROBE___opencl_c_atomic_order_acq_rel
kernel void probe___opencl_c_atomic_order_acq_rel(global atomic_int *p)
{
    atomic_store_explicit(p, atomic_load_explicit(p + 1, memory_order_acquire, memory_scope_work_group),
                          memory_order_release, memory_scope_work_group);
}
#endif

#ifdef PROBE___opencl_c_atomic_order_seq_cst
kernel void probe___opencl_c_atomic_order_seq_cst(global atomic_uint *p, local atomic_flag *flag, global atomic_long *l)
{
    uint expected = atomic_flag_test_and_set(flag);
    atomic_compare_exchange_strong(p, &expected, atomic_fetch_add(l, 1));
    atomic_compare_exchange_weak_explicit(p, &expected, 2, memory_order_seq_cst, memory_order_relaxed);
}
#endif

#ifdef PROBE___opencl_c_atomic_scope_device
kernel void probe___opencl_c_atomic_scope_device(global atomic_float *p)
{
    atomic_exchange_explicit(p, 1.0f, memory_order_relaxed, memory_scope_device);
}
#endif

#ifdef PROBE___opencl_c_atomic_scope_all_devices
kernel void probe___opencl_c_atomic_scope_all_devices(global atomic_int *p)
{
    atomic_fetch_or_explicit(p, 1, memory_order_relaxed, memory_scope_all_svm_devices);
#if __OPENCL_C_VERSION__ >= 300
    atomic_fetch_min_explicit(p, 1, memory_order_relaxed, memory_scope_all_devices);
#endif
}
#endif

/* C++ has no blocks. */
#ifdef PROBE___opencl_c_device_enqueue
kernel void probe___opencl_c_device_enqueue(global int *p)
{
#ifndef __OPENCL_CPP_VERSION__
    p[0] = enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(p[1]), ^{ p[2]++; });
#endif
}
#endif

#ifdef PROBE___opencl_c_pipes
kernel void probe___opencl_c_pipes(read_only pipe int from, write_only pipe int to)
{
    int packet;
    if (read_pipe(from, &packet) == 0)
        write_pipe(to, work_group_reserve_write_pipe(to, 1), 0, &packet);
}
#endif

#ifdef PROBE___opencl_c_fp64
kernel void probe___opencl_c_fp64(global double *p)
{
    USE_DOUBLES(p);
}
#endif

#ifdef PROBE___opencl_c_generic_address_space
kernel void probe___opencl_c_generic_address_space(global float *far, local float *near)
{
    float *either = far[0] > 0 ? (float *)far : (float *)near;
    far[1] = fract(vload2(0, either).x, either) + !to_global(either) + !to_local(either) + !to_private(either) +
             get_fence(either);
}
#endif

#ifdef PROBE___opencl_c_int64
kernel void probe___opencl_c_int64(global long *p)
{
    p[0] = mul_hi(p[1], p[2]) + clz(p[3]) / p[4];
}
#endif

#ifdef PROBE___opencl_c_program_scope_global_variables
global int counter = 3;
global int *global pointer = &counter;

kernel void probe___opencl_c_program_scope_global_variables(global long *p)
{
    p[0] = (*pointer)++ + CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE;
}
#endif

#ifdef PROBE___opencl_c_subgroups
kernel void probe___opencl_c_subgroups(global int *p)
{
    USE_SUB_GROUPS(p) + get_enqueued_num_sub_groups();
}
#endif

#ifdef PROBE___opencl_c_work_group_collective_functions
kernel void probe___opencl_c_work_group_collective_functions(global int *p)
{
    p[get_local_linear_id()] = work_group_all(p[0]) + work_group_broadcast(p[1], 0) + work_group_reduce_max(p[2]) +
                               work_group_scan_inclusive_add(p[3]);
}
#endif
