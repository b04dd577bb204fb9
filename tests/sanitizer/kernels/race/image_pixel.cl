// Two rows of work-items write different values to one row of an image.
//! image out 64 4
//! launch draw_rows 64x4/64x1 out
kernel void draw_rows(write_only image2d_t out)
{
    int x = get_global_id(0), y = get_global_id(1);
    write_imagef(out, (int2)(x, MENDED ? y : y / 2), (float4)(y)); // expect race
}
