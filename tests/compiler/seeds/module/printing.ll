source_filename = "a.cl"
@.str = private addrspace(4) constant [8 x i8] c"%s %d\5C\0A\00", align 1
@names = addrspace(4) constant [1 x ptr addrspace(4)] [ptr addrspace(4) @.str], align 8
@k.t = internal addrspace(3) global i32 undef, align 4, !dbg !1
module asm ".set n, 1"
define available_externally ptr addrspace(4) @_Z4pickPi(ptr %0) #0 {
  %2 = load ptr addrspace(4), ptr addrspace(4) @names, align 8
  ret ptr addrspace(4) %2
}
define void @say(ptr addrspace(4) noundef %0) #0 {
  %2 = alloca ptr addrspace(4), align 8, addrspace(5)
  store ptr addrspace(4) %0, ptr addrspace(5) %2, align 8
  %3 = load ptr addrspace(4), ptr addrspace(5) %2, align 8
  %4 = call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %3, ptr addrspace(4) %3, i32 1, <2 x i8> splat (i8 1)), !dbg !1
  ret void
}
define amdgpu_kernel void @k(i1 %0) {
  %2 = call ptr addrspace(4) @_Z4pickPi(ptr null)
  %3 = phi ptr addrspace(4) [ @.str, %1 ], [ %2, %1 ]
  %4 = select i1 %0, ptr addrspace(4) %3, ptr addrspace(4) @.str
  call void @say(ptr addrspace(4) %4)
  call amdgpu_kernel void @k(i1 false) #1
  call void asm "v_nop", ""()
  ret void
}
declare i32 @printf(ptr addrspace(4), ...)
declare <2 x i64> @_Z7mad_satDv2_lS_S_(<2 x i64>, <2 x i64>, <2 x i64>)
!llvm.dependent-libraries = !{!0}
!0 = !{!"kiln-extern"}
!1 = !DILocation(line: 3, column: 1, scope: !2)
!2 = distinct !DISubprogram(name: "say", file: !3)
!3 = !DIFile(filename: "a.cl", directory: ".")
