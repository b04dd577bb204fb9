kiln_add_suite(backends-asic SOURCES asic.c LIBRARIES kiln_amdgpu)

get_target_property(drivers kiln_backends KILN_DRIVERS)
if(NOT drivers OR NOT TARGET OpenCL)
    kiln_skip_test(backends "needs a hardware backend and the loader")
    return()
endif()

# What scripts/check-gpu runs on a real GPU.
kiln_add_test_program(test_backends_hooks SOURCES hooks.c LIBRARIES kiln_backends kiln_compiler)
kiln_add_test_program(test_backends_unload SOURCES unload.c)
target_compile_definitions(test_backends_unload PRIVATE KILN_LOADER="$<TARGET_FILE:OpenCL>")
add_executable(probe_gpu probe_gpu.c)
target_link_libraries(probe_gpu PRIVATE OpenCL)
set_target_properties(probe_gpu PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${KILN_TEST_DIR}")
add_custom_target(gpu_checks)
add_dependencies(gpu_checks kiln kiln_platform probe_gpu test_backends_hooks test_backends_unload test_execution)

if(NOT TARGET fake_gpu)
    kiln_skip_test(backends "needs the fake GPU")
    return()
endif()

# A route is a backend together with the libraries under it.
set(fetched_rocr "${PROJECT_SOURCE_DIR}/.deps/rocr")
set(hsa_environment KILN_BACKEND=hsa ROCM_VERSION=502)
set(hsa-fetched_environment KILN_BACKEND=hsa ROCM_VERSION=603 "ROCM_PATH=${fetched_rocr}")
set(hsa-fetched_labels release-only)
set(pal_environment KILN_BACKEND=pal)
set(routes ${drivers})
if(hsa IN_LIST drivers AND EXISTS "${fetched_rocr}/lib/libhsa-runtime64.so.1")
    list(APPEND routes hsa-fetched)
else()
    kiln_skip_test(backends-hsa-fetched "needs the HSA backend, and the newer ROCr that scripts/setup fetches")
endif()

# on_fake_gpu(NAME PROGRAM GPUS ROUTE [VARIABLE=VALUE...] [LABELS ...])
function(on_fake_gpu name program gpus route)
    kiln_add_test(${route}-${name} COMMAND "${PROJECT_SOURCE_DIR}/scripts/with-fake-gpu" ${gpus} $<TARGET_FILE:${program}>
                  ENVIRONMENT OCL_ICD_VENDORS=$<TARGET_FILE:kiln_platform> ${${route}_environment} ${ARGN}
                  LABELS ${${route}_labels})
endfunction()

add_library(test_workload STATIC workload.c)
target_link_libraries(test_workload PUBLIC OpenCL kiln_amdgpu test_support)
foreach(name faults generations lifetime properties selection startup)
    kiln_add_test_program(test_backends_${name} SOURCES ${name}.c LIBRARIES test_workload)
endforeach()
target_include_directories(test_backends_properties SYSTEM PRIVATE "${KILN_HSA_INCLUDE_DIR}")
target_sources(test_backends_faults PRIVATE rocr_left_running.c)
target_sources(test_backends_lifetime PRIVATE rocr_left_running.c)
target_compile_definitions(test_workload PUBLIC KILN_COMMAND="$<TARGET_FILE:kiln>")

foreach(route ${routes})
    # What the C library's per-thread cache takes is not overwritten, so a use after free within ROCr would not show.
    on_fake_gpu(faults test_backends_faults gfx906 ${route} GLIBC_TUNABLES=glibc.malloc.tcache_count=0)
    foreach(name hooks lifetime properties unload)
        on_fake_gpu(${name} test_backends_${name} gfx906 ${route})
    endforeach()
    on_fake_gpu(apu test_backends_hooks gfx90c ${route})
    on_fake_gpu(execution test_execution gfx906,gfx900 ${route} CK_EXCLUDE_TAGS=emulated)
    on_fake_gpu(generations test_backends_generations gfx906 ${route} LABELS release-only)
    on_fake_gpu(parts test_parts gfx906 ${route} CK_RUN_CASE=plain LABELS release-only)
    on_fake_gpu(rdna test_backends_hooks gfx1030 ${route})
endforeach()

# The shared tests on the other generations. Those that compile the most, or need two GPUs, are left to the long runs.
set(hsa-fetched_gpus gfx90a gfx942 gfx1030 gfx1100 gfx1201)
set(pal_gpus gfx803 gfx1010 gfx1030 gfx1100 gfx1201)
set(gfx942_lacks images)
foreach(route ${routes})
    foreach(gpu ${${route}_gpus})
        on_fake_gpu(execution-${gpu} test_execution ${gpu} ${route}
                    "CK_EXCLUDE_TAGS=emulated language concurrent two-devices ${${gpu}_lacks}" LABELS release-only)
        on_fake_gpu(execution-${gpu}-whole test_execution ${gpu},${gpu} ${route}
                    "CK_EXCLUDE_TAGS=emulated ${${gpu}_lacks}" LABELS long release-only)
    endforeach()
endforeach()

foreach(driver ${drivers})
    on_fake_gpu(concurrent test_execution gfx906,gfx900 ${driver} CK_INCLUDE_TAGS=concurrent CK_EXCLUDE_TAGS=emulated
                TSAN_OPTIONS=atexit_sleep_ms=0 LABELS concurrent)
endforeach()

if(hsa IN_LIST drivers AND pal IN_LIST drivers)
    on_fake_gpu(selection test_backends_selection gfx906,gfx900 auto)
    foreach(fault no-driver no-kfd no-permission unknown-gpu)
        on_fake_gpu(${fault} test_backends_startup gfx906 auto FAKE_GPU_INJECT=${fault})
    endforeach()
    kiln_add_test(check-gpu COMMAND "${PROJECT_SOURCE_DIR}/scripts/with-fake-gpu" gfx906
                                    "${PROJECT_SOURCE_DIR}/scripts/check-gpu" LABELS long release-only)
    set_tests_properties(check-gpu PROPERTIES RUN_SERIAL ON)
    kiln_add_test(backends-switches COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/switches.sh" "${PROJECT_SOURCE_DIR}"
                                            "${CMAKE_CURRENT_BINARY_DIR}/switches" LABELS long)
else()
    kiln_skip_test(auto-selection "needs both hardware backends")
endif()
