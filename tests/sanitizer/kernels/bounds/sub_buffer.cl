// A kernel writes past the end of one sub-buffer, into the next, which it also has.
//! buffer whole int 512 =index
//! part low whole 0 256
//! part high whole 256 256
//! launch shift_down 256 low high
kernel void shift_down(global int *low, global const int *high)
{
    int i = get_global_id(0);
    low[MENDED ? i : i + 1] = high[255]; // expect bounds
}
