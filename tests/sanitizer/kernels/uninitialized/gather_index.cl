// Gathers through indices of which an earlier kernel wrote all but the last.
//! buffer indices int 64
//! buffer table float 64 =index
//! buffer out float 64
//! launch make_indices 64 indices 64
//! launch gather_index 64 out table indices
kernel void make_indices(global int *indices, int count)
{
    if (get_global_id(0) < count - !MENDED)
        indices[get_global_id(0)] = count - 1 - get_global_id(0);
}

kernel void gather_index(global float *out, global const float *table, global const int *indices)
{
    int index = indices[get_global_id(0)];
    out[get_global_id(0)] = table[index]; // expect uninitialized
}
