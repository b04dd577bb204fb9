// All work-items report to one word. That is harmless only if they all say the same.
//! buffer in int 1024 =index
//! buffer found int 1 =0
//! launch find_odd 1024/256 in found
kernel void find_odd(global const int *in, global int *found)
{
    int value = in[get_global_id(0)];
    if (value % 2)
        *found = MENDED ? 1 : value; // expect race
}
