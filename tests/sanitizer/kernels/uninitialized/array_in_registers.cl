// Reads an unset element of a private array that is small enough to be kept in registers.
//! buffer in float 512 =index
//! buffer out float 64
//! launch array_in_registers 64 out in 7
//! read out
kernel void array_in_registers(global float *out, global const float *in, int count)
{
    float window[8];
    for (int i = 0; i < count + MENDED; i++)
        window[i] = in[64 * i + get_global_id(0)];
    out[get_global_id(0)] = 2 * window[get_global_id(0) % 8]; // expect uninitialized
}
