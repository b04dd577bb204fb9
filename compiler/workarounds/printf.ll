; What the functions that printf.c writes have in common. It is in the syntax that every LLVM from 15 on reads.

; Room for a record, with its id in place. The result points after the id, or is null.
define internal ptr addrspace(1) @__kiln_printf_begin(i32 %id, i32 %size, i32 %buffer_offset) alwaysinline nounwind {
  %record = call ptr addrspace(1) @__printf_alloc(i32 %size)
  %is_full = icmp eq ptr addrspace(1) %record, null
  br i1 %is_full, label %full, label %room
room:
  store i32 %id, ptr addrspace(1) %record, align 4
  %arguments = getelementptr i8, ptr addrspace(1) %record, i32 4
  ret ptr addrspace(1) %arguments
full: ; See struct kiln_printf_header.
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %slot = getelementptr i8, ptr addrspace(4) %hidden, i32 %buffer_offset
  %buffer = load ptr addrspace(1), ptr addrspace(4) %slot, align 8
  %capacity_at = getelementptr i8, ptr addrspace(1) %buffer, i32 4
  %capacity = load i32, ptr addrspace(1) %capacity_at, align 4
  %has_count = trunc i32 %capacity to i1
  br i1 %has_count, label %count, label %lost
count:
  %count_at = getelementptr i8, ptr addrspace(1) %buffer, i32 -8
  %before = atomicrmw add ptr addrspace(1) %count_at, i64 1 syncscope("agent") monotonic, align 8
  br label %lost
lost:
  ret ptr addrspace(1) null
}

@__kiln_printf_null = private unnamed_addr addrspace(4) constant [7 x i8] c"(null)\00"

define internal ptr @__kiln_printf_or_null(ptr %string) alwaysinline nounwind {
  %is_null = icmp eq ptr %string, null
  %chosen = select i1 %is_null, ptr addrspacecast (ptr addrspace(4) @__kiln_printf_null to ptr), ptr %string
  ret ptr %chosen
}

define internal i32 @__kiln_printf_length(ptr %string, i32 %limit) alwaysinline nounwind {
start:
  br label %test
test:
  %length = phi i32 [ 0, %start ], [ %next, %read ]
  %is_below = icmp ult i32 %length, %limit
  br i1 %is_below, label %read, label %end
read:
  %at = getelementptr i8, ptr %string, i32 %length
  %byte = load i8, ptr %at, align 1
  %next = add i32 %length, 1
  %is_end = icmp eq i8 %byte, 0
  br i1 %is_end, label %end, label %test
end:
  ret i32 %length
}

; The first class whose 32 << 5 * class bytes hold a string and its NUL. `lengths` is those of all strings, or'ed.
define internal i32 @__kiln_printf_class(i32 %lengths) alwaysinline nounwind {
start:
  br label %loop
loop:
  %class = phi i32 [ 0, %start ], [ %next, %loop ]
  %rest = phi i32 [ %lengths, %start ], [ %shifted, %loop ]
  %shifted = lshr i32 %rest, 5
  %next = add i32 %class, 1
  %fits = icmp eq i32 %shifted, 0
  br i1 %fits, label %end, label %loop
end:
  ret i32 %class
}

; Returns where the next argument goes. AMD's runtime takes a first word of zero for a null pointer.
define internal ptr addrspace(1) @__kiln_printf_string(ptr addrspace(1) %to, ptr %from, i32 %length) alwaysinline nounwind {
start:
  %whole_words = and i32 %length, -4
  %last = getelementptr i8, ptr addrspace(1) %to, i32 %whole_words
  %is_empty = icmp eq i32 %length, 0
  %padding = select i1 %is_empty, i32 -256, i32 0
  store i32 %padding, ptr addrspace(1) %last, align 4
  br i1 %is_empty, label %end, label %copy
copy:
  %index = phi i32 [ 0, %start ], [ %next, %copy ]
  %source = getelementptr i8, ptr %from, i32 %index
  %target = getelementptr i8, ptr addrspace(1) %to, i32 %index
  %byte = load i8, ptr %source, align 1
  store i8 %byte, ptr addrspace(1) %target, align 1
  %next = add i32 %index, 1
  %is_done = icmp eq i32 %next, %length
  br i1 %is_done, label %end, label %copy
end:
  %after = getelementptr i8, ptr addrspace(1) %last, i32 4
  ret ptr addrspace(1) %after
}
