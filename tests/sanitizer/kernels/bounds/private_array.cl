// A loop fills one element more than a private array has.
//! buffer data int 128 =index
//! launch keep_window 64 data 64
kernel void keep_window(global int *data, int count)
{
    int window[64];
    for (int k = 0; k < count + !MENDED; k++)
        window[k] = k * k; // expect bounds
    data[get_global_id(0)] = window[data[get_global_id(0)]];
}
