/* saxpy with a mistake for the sanitizer to find: a barrier is missing before `staged` is read. */
__attribute__((reqd_work_group_size(1024, 1, 1)))
kernel void saxpy(float a, global const float *x, global float *y)
{
    local float staged;
    size_t i = get_global_id(0);
    if (get_local_id(0) == 0)
        staged = a;
    y[i] += staged * x[i];
}
