// A string of 61 bytes is read one byte too far, still within its last word.
//! buffer text uchar 61 =index
//! buffer out int 64
//! launch widen_text 64 text out 61
kernel void widen_text(global const uchar *text, global int *out, int length)
{
    int i = get_global_id(0);
    if (MENDED ? i < length : i <= length)
        out[i] = text[i]; // expect bounds
}
