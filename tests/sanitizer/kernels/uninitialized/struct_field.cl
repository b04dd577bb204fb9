// One field of a struct is never set. The twin copies padding of 3, 4, 8 and 24 bytes, which is no mistake.
//! buffer out long 1024
//! launch struct_field 64/64 out
//! read out
typedef struct {
    char tag;
    int first, second;
    double weight;
    float8 position;
    long id;
    long4 range;
} particle;

kernel void struct_field(global particle *out)
{
    local particle staged[64];
    int i = get_local_id(0);
    staged[i].tag = 1;
    staged[i].first = staged[i].second = i;
    staged[i].weight = i;
    staged[i].position = i;
    staged[i].range = i;
    if (MENDED)
        staged[i].id = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = staged[63 - i]; // expect uninitialized
}
