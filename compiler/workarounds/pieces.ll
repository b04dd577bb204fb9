; The built-ins that speak of the whole grid, for a kernel that may run in pieces: see amdgpu/pieces.h. With a constant
; axis of 0 each folds to the library's.

; A field of struct kiln_piece, or 0 for a launch in one piece. `field` is the number of its word for Y.
define internal i32 @__kiln_piece_field(i32 %field, i32 %axis) alwaysinline nounwind {
start:
  %index = sub i32 %axis, 1
  %is_cut = icmp ult i32 %index, 2
  br i1 %is_cut, label %look, label %end
look:
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %slot = getelementptr i8, ptr addrspace(4) %hidden, i32 POINTER_OFFSET
  %pointer = load i64, ptr addrspace(4) %slot, align 8
  %mark = lshr i64 %pointer, 48
  %is_piece = icmp eq i64 %mark, u0x4B31
  br i1 %is_piece, label %read, label %end
read:
  %raised = shl i64 %pointer, 16
  %address = ashr i64 %raised, 16
  %piece = inttoptr i64 %address to ptr addrspace(4)
  %word = add i32 %field, %index
  %at = getelementptr i32, ptr addrspace(4) %piece, i32 %word
  %value = load i32, ptr addrspace(4) %at, align 4
  br label %end
end:
  %result = phi i32 [ 0, %start ], [ 0, %look ], [ %value, %read ]
  ret i32 %result
}

; In 32 bits, so that the optimiser still knows the upper half to be 0.
define internal i64 @__kiln_piece_add(i64 %own, i32 %field, i32 %axis) alwaysinline nounwind {
  %narrow = trunc i64 %own to i32
  %more = call i32 @__kiln_piece_field(i32 %field, i32 %axis)
  %sum = add i32 %narrow, %more
  %result = zext i32 %sum to i64
  ret i64 %result
}

define internal i64 @__kiln_Z12get_group_idj(i32 %axis) alwaysinline nounwind {
  %own = call i64 @_Z12get_group_idj(i32 %axis)
  %result = call i64 @__kiln_piece_add(i64 %own, i32 0, i32 %axis)
  ret i64 %result
}

define internal i64 @__kiln_Z14get_num_groupsj(i32 %axis) alwaysinline nounwind {
  %own = call i64 @_Z14get_num_groupsj(i32 %axis)
  %result = call i64 @__kiln_piece_add(i64 %own, i32 2, i32 %axis)
  ret i64 %result
}

define internal i64 @__kiln_Z15get_global_sizej(i32 %axis) alwaysinline nounwind {
  %own = call i64 @_Z15get_global_sizej(i32 %axis)
  %result = call i64 @__kiln_piece_add(i64 %own, i32 4, i32 %axis)
  ret i64 %result
}

define internal i64 @__kiln_Z17get_global_offsetj(i32 %axis) alwaysinline nounwind {
  %own = call i64 @_Z17get_global_offsetj(i32 %axis)
  %before = call i32 @__kiln_piece_field(i32 6, i32 %axis)
  %wide = zext i32 %before to i64
  %result = sub i64 %own, %wide
  ret i64 %result
}

; `outer` counts the rows or planes before this work-item's.
define internal i64 @__kiln_piece_descend(i64 %outer, i32 %axis) alwaysinline nounwind {
  %size = call i64 @__kiln_Z15get_global_sizej(i32 %axis)
  %id = call i64 @_Z13get_global_idj(i32 %axis)
  %offset = call i64 @__kiln_Z17get_global_offsetj(i32 %axis)
  %place = sub i64 %id, %offset
  %passed = mul i64 %outer, %size
  %result = add i64 %passed, %place
  ret i64 %result
}

define internal i64 @__kiln_Z20get_global_linear_idv() alwaysinline nounwind {
  %planes = call i64 @__kiln_piece_descend(i64 0, i32 2)
  %rows = call i64 @__kiln_piece_descend(i64 %planes, i32 1)
  %result = call i64 @__kiln_piece_descend(i64 %rows, i32 0)
  ret i64 %result
}
