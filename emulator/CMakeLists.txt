add_library(kiln_emulator STATIC
    device.c dispatch.c fault.c group_run.c group_start.c launch.c pool.c space.c worker.c
    fuse/fuse.c fuse/generate.c fuse/lower.c
    isa/decode.c isa/decode_matrix.c isa/decode_memory.c isa/decode_vector.c isa/layout.c isa/opcodes.c
    isa/print.c isa/print_memory.c isa/print_scalar.c isa/print_vector.c
    operations/atomic.c operations/cross_lane.c operations/scalar.c operations/scalar_memory.c
    operations/dot.c operations/matrix.c operations/small_floats.c
    translate/builder.c translate/code.c translate/memory.c translate/numbers.c translate/vector.c)
target_link_libraries(kiln_emulator PUBLIC kiln_amdgpu kiln_base kiln_os m)
if(KILN_SANITIZE MATCHES thread AND CMAKE_C_COMPILER_ID STREQUAL GNU)
    # gcc warns that TSan cannot follow a fence. Ours only order the accesses of emulated kernels.
    target_compile_options(kiln_emulator PRIVATE -Wno-tsan)
endif()

# The loops over a wave's lanes, built for one kind of processor. A product is fused only where the source says so,
# which is why every variant gives the same bits.
function(kiln_add_vector_steps variant)
    set(target kiln_emulator_${variant})
    add_library(${target} OBJECT operations/float.c operations/half.c operations/image.c operations/integer.c
                                 operations/memory.c operations/memory_as_one.c operations/texel.c
                                 operations/transfer.c operations/vector.c)
    target_compile_definitions(${target} PRIVATE KILN_VARIANT=${variant})
    target_compile_options(${target} PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math
                                             $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed> ${ARGN})
    target_sources(kiln_emulator PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

kiln_add_vector_steps(portable $<$<CONFIG:Release>:-ftree-vectorize>)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    # On Windows gcc spills AVX registers to a stack that it has not aligned for them.
    kiln_add_vector_steps(avx2 -mavx2 -mfma -mf16c $<$<CONFIG:Release>:-O3>
                          $<$<BOOL:${MINGW}>:-Wa,-muse-unaligned-vector-move>)
    target_compile_definitions(kiln_emulator PRIVATE KILN_HAS_AVX2_STEPS)
    # Builds with sanitizers are spared a third copy, and so they test the second on any host.
    if(NOT MINGW AND NOT KILN_SANITIZE)
        kiln_add_vector_steps(avx512 -mavx512vl -mavx512bw -mavx512dq -mfma -mf16c -mprefer-vector-width=512
                              $<$<CONFIG:Release>:-O3>)
        target_compile_definitions(kiln_emulator PRIVATE KILN_HAS_AVX512_STEPS)
    endif()
endif()
