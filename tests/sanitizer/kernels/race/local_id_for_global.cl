// Every group writes its results to the first group's place.
//! buffer out int 1024
//! launch square_ids 1024/64 out
kernel void square_ids(global int *out)
{
    size_t i = get_global_id(0);
    out[MENDED ? i : get_local_id(0)] = i * i; // expect race
}
