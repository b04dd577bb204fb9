if(NOT TARGET OpenCL OR NOT KILN_ENABLE_EMU)
    kiln_skip_test(random "the loader and the emulator")
    return()
endif()

kiln_add_test_program(test_known_faults LIBRARIES OpenCL kiln_base SOURCES known_faults.c ../execution/fixture.c)
add_dependencies(test_known_faults kiln_platform)

set(compare "${CMAKE_CURRENT_SOURCE_DIR}/../execution/with-pyopencl" "${CMAKE_CURRENT_SOURCE_DIR}/compare.py")
set(emulated KILN_BACKEND=emu KILN_TARGETS=gfx906)
set(beside_pocl "LD_LIBRARY_PATH=$<TARGET_FILE_DIR:OpenCL>" "OCL_ICD_FILENAMES=$<TARGET_FILE:kiln_platform>"
                KILN_CACHE=0 PYTHONDONTWRITEBYTECODE=1 "POCL_CACHE_DIR=${KILN_TEST_DIR}/pocl")

# add_random_tests(RELEASE FIRST_SEED LONG_COUNT). Each release's quick slice has seeds of its own.
function(add_random_tests release first_seed long_count)
    find_program(KILN_TEST_CLANG_${release} clang-${release})
    if(NOT KILN_TEST_CLANG_${release})
        kiln_skip_test(known_faults_clang${release} "clang-${release} is not installed")
        kiln_skip_test(random_clang${release} "clang-${release} is not installed")
        return()
    endif()
    set(environment ${emulated} "KILN_CLANG=${KILN_TEST_CLANG_${release}}")
    kiln_add_test(known_faults_clang${release} COMMAND test_known_faults
                  ENVIRONMENT ${environment} CK_EXCLUDE_TAGS=gfx12 "OCL_ICD_VENDORS=$<TARGET_FILE:kiln_platform>")
    if(release GREATER_EQUAL 19)
        kiln_add_test(known_faults_gfx1201_clang${release} COMMAND test_known_faults
                      ENVIRONMENT KILN_BACKEND=emu KILN_TARGETS=gfx1201 "KILN_CLANG=${KILN_TEST_CLANG_${release}}"
                                  CK_INCLUDE_TAGS=gfx12 "OCL_ICD_VENDORS=$<TARGET_FILE:kiln_platform>")
    endif()
    kiln_add_test(random_clang${release} COMMAND ${compare} ${first_seed} 16
                  ENVIRONMENT ${environment} ${beside_pocl} LABELS release-only)
    kiln_add_test(random_long_clang${release}
                  COMMAND ${compare} 0 ${long_count} --references "${KILN_TEST_DIR}/references"
                  ENVIRONMENT ${environment} ${beside_pocl} LABELS long release-only TIMEOUT 14400)
endfunction()

add_random_tests(19 0 10000)
add_random_tests(15 16 2000)
add_random_tests(22 32 2000)

kiln_add_test(known_faults_gfx803 COMMAND test_known_faults LABELS release-only
              ENVIRONMENT KILN_BACKEND=emu KILN_TARGETS=gfx803 CK_EXCLUDE_TAGS=gfx12
                          "OCL_ICD_VENDORS=$<TARGET_FILE:kiln_platform>")

# At the first try, the back end runs out of registers for this kernel.
kiln_add_test(random_second_try COMMAND ${compare} 1000222 --against O0 ENVIRONMENT ${emulated} ${beside_pocl}
              LABELS release-only)

# Many kernels in one program, with that one among them. Only the log tells that it was divided.
kiln_add_test(random_divided COMMAND ${compare} 1000211 12 --together 12 --against O0
              ENVIRONMENT ${emulated} ${beside_pocl} KILN_LOG=compiler LABELS release-only)
set_tests_properties(random_divided PROPERTIES PASS_REGULAR_EXPRESSION "built in [0-9]+ parts.*\n0 of 12 kernels differ")
