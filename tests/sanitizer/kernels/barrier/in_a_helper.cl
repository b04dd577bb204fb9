// A function with a barrier in it is called only for some values. The twin has a partial last wave.
//! buffer data int 100 =index
//! launch publish_large 100/100 data
void publish(global int *place, int value)
{
    *place = value;
    barrier(CLK_GLOBAL_MEM_FENCE); // expect barrier
}

kernel void publish_large(global int *data)
{
    int i = get_global_id(0);
    if (data[i] >= (MENDED ? 0 : 10))
        publish(&data[i], -1);
}
