// The last element of the output is never written.
//! buffer out int 64
//! launch never_stored 64 out 64
//! read out
kernel void never_stored(global int *out, int count)
{
    if (get_global_id(0) < count - !MENDED) // missed uninitialized: programs often read more of a buffer than they use
        out[get_global_id(0)] = 1;
}
