// A kernel clears its input, which was made CL_MEM_READ_ONLY.
//! wrong: buffer in int 64 =index read-only
//! mended: buffer in int 64 =index
//! buffer out int 64
//! launch move_values 64 in out
kernel void move_values(global int *in, global int *out)
{
    out[get_global_id(0)] = in[get_global_id(0)];
    in[get_global_id(0)] = 0; // expect read-only
}
