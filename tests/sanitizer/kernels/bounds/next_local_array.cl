// One local array is overrun into another, by way of a function that sees only a pointer.
//! buffer data int 64 =index
//! launch two_tiles 64/64 data
int right_of(local int *row, int i)
{
    return row[MENDED ? min(i + 1, 63) : i + 1]; // expect bounds
}

kernel void two_tiles(global int *data)
{
    local int first[64], second[64];
    int i = get_local_id(0);
    first[i] = data[i];
    second[i] = -data[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[i] = right_of(first, i) * second[63 - i];
}
