// A struct is passed by value with one field unset. Passing it reads each member whole, the array too.
//! buffer out int 64
//! launch field_passed_on 64 out
//! read out
typedef struct {
    int digits[4];
    int carry;
} Sum;

int top_of(Sum sum)
{
    return sum.digits[3] + sum.carry;
}

kernel void field_passed_on(global int *out)
{
    int i = get_global_id(0);
    Sum sum;
    for (int digit = 0; digit < 4; digit++)
        sum.digits[digit] = i >> digit;
    if (MENDED || i > 9)
        sum.carry = i > 20;
    out[i] = top_of(sum); // expect uninitialized
}
