define amdgpu_kernel void @k(ptr addrspace(1) %out, i64 %a, i32 %b, i1 %c, <2 x i16> %d, float %e) {
  %quotient = udiv exact i64 -1, %a
  %product = mul nuw nsw i64 %quotient, %a
  %ones = or i64 %product, 4294967295
  %carry = zext i1 %c to i32
  %"the sum, (" = add i32 %b, %carry
  %overflows = icmp ult i32 %"the sum, (", %b
  %checked = tail call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 noundef %a, i64 %ones)
  %pair = add <2 x i16> %d, <i16 -2, i16 0>
  %negated = fsub float 0.000000e+00, %e
  %scaled = fmul float %negated, %e
  %narrow = fptrunc float %scaled to half
  store <2 x half> <half 0xH0000, half 0xH8000>, ptr addrspace(1) %out, align 4
  switch i32 %b, label %end [
    i32 1, label %end
  ]

end:                                              ; preds = %0, %0
  %chosen = phi <2 x i16> [ %pair, %0 ], [ %pair, %0 ]
  ret void
}
