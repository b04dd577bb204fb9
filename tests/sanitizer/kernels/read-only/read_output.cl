// A kernel adds to its output, which was made CL_MEM_WRITE_ONLY.
//! buffer out int 64 =0 write-only
//! launch add_to_output 64 out
kernel void add_to_output(global int *out)
{
    int i = get_global_id(0);
    out[i] = (MENDED ? 0 : out[i]) + i; // expect read-only
}
