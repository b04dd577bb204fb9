if(NOT TARGET OpenCL OR NOT KILN_ENABLE_EMU)
    kiln_skip_test(builtins "the loader and the emulator")
    return()
endif()

set(python "${CMAKE_CURRENT_SOURCE_DIR}/../execution/with-pyopencl")
set(emulated KILN_BACKEND=emu KILN_TARGETS=gfx906 "OCL_ICD_VENDORS=$<TARGET_FILE:kiln_platform>" PYOPENCL_NO_CACHE=1
             PYTHONDONTWRITEBYTECODE=1)

set(libs_fetched "${KILN_FETCHED_DEVICE_LIBS}")
set(libs_system "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/amdgcn/bitcode")

# add_builtin_tests(RELEASE LIBS SEED). The seed draws the arguments, the vector widths and the quick slice.
function(add_builtin_tests release libs seed)
    set(pair clang${release}_${libs})
    find_program(KILN_TEST_CLANG_${release} clang-${release})
    if(NOT KILN_TEST_CLANG_${release} OR NOT EXISTS "${libs_${libs}}/opencl.bc")
        kiln_skip_test(builtin_faults_${pair} "clang-${release} or ${libs_${libs}} is missing")
        return()
    endif()
    set(environment ${emulated} "KILN_CLANG=${KILN_TEST_CLANG_${release}}" "KILN_DEVICE_LIBS=${libs_${libs}}")
    set(sweep "${python}" "${CMAKE_CURRENT_SOURCE_DIR}/sweep.py" --seed ${seed})
    kiln_add_test(builtin_faults_${pair} COMMAND "${python}" "${CMAKE_CURRENT_SOURCE_DIR}/faults.py"
                  ENVIRONMENT ${environment} LABELS release-only)
    kiln_add_test(builtin_slice_${pair} COMMAND ${sweep} --every 61 ENVIRONMENT ${environment} LABELS release-only)
    kiln_add_test(builtin_sweep_${pair} COMMAND ${sweep} ENVIRONMENT ${environment} LABELS long release-only
                  TIMEOUT 3600)
endfunction()

add_builtin_tests(19 fetched 1)
add_builtin_tests(22 fetched 2)
add_builtin_tests(15 system 3)
add_builtin_tests(19 system 4)
add_builtin_tests(22 system 5)
