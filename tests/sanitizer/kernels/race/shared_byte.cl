// Flags are packed eight to a byte, and neighbours across two waves share one. Separate bytes of a word are safe.
//! buffer flags uchar 260 =0
//! launch set_flags 256/256 flags
kernel void set_flags(global uchar *flags)
{
    int i = get_global_id(0) + 2;
#if MENDED
    flags[i] |= 1;
#else
    flags[i / 8] |= 1 << i % 8; // expect race
#endif
}
