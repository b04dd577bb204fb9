// Takes slots from a counter that was never cleared.
//! wrong: buffer counter uint 1
//! mended: buffer counter uint 1 =0
//! buffer list int 128
//! launch append 128/64 list counter
kernel void append(global int *list, global uint *counter)
{
    uint slot = atomic_inc(counter);
    list[slot] = get_global_id(0); // expect uninitialized
}
