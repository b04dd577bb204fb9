kiln_add_suite(printf_records SOURCES printf_records.c LIBRARIES kiln_amdgpu)
kiln_add_fuzzer(printf_records SOURCES fuzz_printf_records.c LIBRARIES kiln_amdgpu)

if(NOT TARGET OpenCL)
    kiln_skip_test(execution "the loader")
    return()
endif()

# One body of tests for every backend: it runs on the first device that its environment gives. Its cases can be left
# out by tag (CK_EXCLUDE_TAGS): `two-devices` needs a second device, and `emulated` needs what only the emulator
# promises, such as carrying on after a fault. Those tagged `language` run with every clang.
kiln_add_test_program(test_execution LIBRARIES OpenCL kiln_amdgpu m
    SOURCES suite.c fixture.c binaries.c buffers.c children.c cxx.c damage.c devices.c faults.c host_memory.c images.c
            launches.c pipes.c printing.c queues.c svm.c waves.c)
add_dependencies(test_execution kiln kiln_platform)
target_compile_definitions(test_execution PRIVATE KILN_COMMAND="$<TARGET_FILE:kiln>"
                           DEVICE_LIBS="${KILN_FETCHED_DEVICE_LIBS}")
kiln_add_test_program(test_parts LIBRARIES OpenCL kiln_amdgpu SOURCES parts.c fixture.c)
add_dependencies(test_parts kiln_platform)

if(KILN_ENABLE_EMU)
    set(emulated KILN_BACKEND=emu "OCL_ICD_VENDORS=$<TARGET_FILE:kiln_platform>")
    kiln_add_test(execution COMMAND test_execution
                  ENVIRONMENT ${emulated} KILN_TARGETS=gfx906,gfx900 CK_EXCLUDE_TAGS=concurrent)
    # One GPU for each layout of descriptors, beside one that lays its images out otherwise.
    foreach(targets gfx803,gfx1201 gfx90a,gfx1201 gfx1010,gfx803 gfx1030,gfx1201 gfx1100,gfx1201 gfx1201,gfx906)
        string(REGEX MATCH "^[^,]*" first ${targets})
        kiln_add_test(images_${first} COMMAND test_execution LABELS release-only
                      ENVIRONMENT ${emulated} KILN_TARGETS=${targets} CK_INCLUDE_TAGS=images)
    endforeach()
    kiln_add_test(large_grids_gfx1201 COMMAND test_execution
                  ENVIRONMENT ${emulated} KILN_TARGETS=gfx1201 CK_INCLUDE_TAGS=large-grids)
    kiln_add_test(language_gfx1100 COMMAND test_execution
                  ENVIRONMENT ${emulated} KILN_TARGETS=gfx1100 CK_INCLUDE_TAGS=language LABELS release-only)
    kiln_add_test(execution_concurrent COMMAND test_execution LABELS concurrent
                  ENVIRONMENT ${emulated} KILN_TARGETS=gfx900,gfx906 CK_INCLUDE_TAGS=concurrent)
    kiln_add_test_program(test_emulator_settings LIBRARIES OpenCL kiln_amdgpu SOURCES emulator_settings.c fixture.c)
    add_dependencies(test_emulator_settings kiln_platform)
    kiln_add_test(emulator_settings COMMAND test_emulator_settings
                  ENVIRONMENT ${emulated} KILN_EMU_STRICT=0 KILN_EMU_MEMORY=768M)
    kiln_add_test_program(test_sources LIBRARIES OpenCL kiln_amdgpu SOURCES sources.c fixture.c)
    add_dependencies(test_sources kiln_platform)
    target_compile_definitions(test_sources PRIVATE SAMPLES="${PROJECT_SOURCE_DIR}/tests/compiler/samples")
    kiln_add_test(sources COMMAND test_sources ENVIRONMENT ${emulated} KILN_CACHE=0)
    kiln_add_test(parts COMMAND test_parts ENVIRONMENT ${emulated})
    foreach(clang clang-15 clang-22)
        find_program(KILN_TEST_${clang} ${clang})
        if(KILN_TEST_${clang})
            kiln_add_test(sources_${clang} COMMAND test_sources ENVIRONMENT ${emulated} KILN_CACHE=0 KILN_CLANG=${clang}
                          LABELS release-only)
            kiln_add_test(parts_${clang} COMMAND test_parts LABELS long release-only
                          ENVIRONMENT ${emulated} KILN_CLANG=${clang})
            kiln_add_test(language_${clang} COMMAND test_execution
                          ENVIRONMENT ${emulated} KILN_CLANG=${clang} CK_INCLUDE_TAGS=language LABELS release-only)
        else()
            kiln_skip_test(sources_${clang} ${clang})
        endif()
    endforeach()
    kiln_add_test_program(test_every_target LIBRARIES OpenCL kiln_amdgpu SOURCES every_target.c fixture.c)
    add_dependencies(test_every_target kiln kiln_platform)
    target_compile_definitions(test_every_target PRIVATE KILN_COMMAND="$<TARGET_FILE:kiln>"
        KERNEL_FILE="${CMAKE_CURRENT_SOURCE_DIR}/every_target.cl" NEWER_CLANG="${KILN_TEST_clang-22}")
    kiln_add_test(every_target COMMAND test_every_target ENVIRONMENT ${emulated} LABELS release-only)
    kiln_add_test_program(test_matrices LIBRARIES OpenCL kiln_amdgpu SOURCES matrices.c fixture.c)
    add_dependencies(test_matrices kiln_platform)
    target_compile_definitions(test_matrices PRIVATE NEWER_CLANG="${KILN_TEST_clang-22}")
    kiln_add_test(matrices COMMAND test_matrices ENVIRONMENT ${emulated} LABELS release-only)
    kiln_add_test(run_emulated COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run-emulated" $<TARGET_FILE:kiln>
                                       $<TARGET_FILE:test_execution>)
    foreach(target gfx900 gfx906)
        kiln_add_test(pyopencl_${target} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/with-pyopencl"
                                              "${CMAKE_CURRENT_SOURCE_DIR}/pyopencl_routines.py"
                      ENVIRONMENT ${emulated} KILN_TARGETS=${target} PYOPENCL_NO_CACHE=1
                                  "XDG_CACHE_HOME=${KILN_TEST_DIR}/cache-${target}"
                      LABELS long release-only)
    endforeach()
else()
    kiln_skip_test(execution "the emulator")
endif()
