if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
    return()
endif()

if(NOT TARGET fake_gpu)
    kiln_skip_test(fake-gpu "KILN_BUILD_FAKE_GPU, the emulator, libdrm-dev or libhsa-runtime-dev")
    return()
endif()

set(on_fake_gpu "${PROJECT_SOURCE_DIR}/scripts/with-fake-gpu" gfx906)

find_program(KILN_ROCMINFO rocminfo)
if(KILN_ROCMINFO)
    kiln_add_suite(fake-gpu-script SOURCES script_test.c LABELS release-only)
    target_compile_definitions(test_fake-gpu-script PRIVATE TEST_ROCMINFO="${KILN_ROCMINFO}")
else()
    kiln_skip_test(fake-gpu-script rocminfo)
endif()

find_library(KILN_MESA_OPENCL libMesaOpenCL.so.1)
if(KILN_MESA_OPENCL)
    kiln_add_test_program(test_fake-gpu-mesa SOURCES mesa_test.c)
    target_compile_definitions(test_fake-gpu-mesa PRIVATE TEST_MESA="${KILN_MESA_OPENCL}")
    set_target_properties(test_fake-gpu-mesa PROPERTIES ENABLE_EXPORTS ON)
    kiln_add_test(fake-gpu-mesa COMMAND ${on_fake_gpu} $<TARGET_FILE:test_fake-gpu-mesa>
                  ENVIRONMENT MESA_SHADER_CACHE_DISABLE=true LABELS release-only)
else()
    kiln_skip_test(fake-gpu-mesa mesa-opencl-icd)
endif()

# Its compiler library finds LLVM on the system, and the rest beside the fetched ROCr.
set(fetched "${PROJECT_SOURCE_DIR}/.deps/rocr/lib")
set(hip "${PROJECT_SOURCE_DIR}/.deps/hip/lib/libamdhip64.so")
if(EXISTS "${hip}" AND EXISTS "${fetched}")
    kiln_add_test_program(test_fake-gpu-hip SOURCES hip_test.c)
    target_compile_definitions(test_fake-gpu-hip PRIVATE TEST_HIP="${hip}" KILN_COMMAND="$<TARGET_FILE:kiln>")
    add_dependencies(test_fake-gpu-hip kiln kiln_platform)
    kiln_add_test(fake-gpu-hip COMMAND ${on_fake_gpu} $<TARGET_FILE:test_fake-gpu-hip>
                  ENVIRONMENT "LD_LIBRARY_PATH=${fetched}" LABELS release-only)
else()
    kiln_skip_test(fake-gpu-hip "conda-forge's HIP runtime and ROCr in .deps")
endif()

# Plain clang builds the clients' kernels, so that these tests do not rest on Kiln's compiler.
find_program(KILN_TEST_CLANG NAMES clang-19 clang)
find_library(KILN_ROCR hsa-runtime64 HINTS "${KILN_HSA_INCLUDE_DIR}/../lib")
set(kernels "${CMAKE_CURRENT_BINARY_DIR}/kernels.hsaco")
set(build_kernels "${KILN_TEST_CLANG}" -target amdgcn-amd-amdhsa -mcpu=gfx906 -mcode-object-version=4 -nogpulib -O2
                  "${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl" -o "${kernels}")
execute_process(COMMAND ${build_kernels} RESULT_VARIABLE failure ERROR_QUIET)
if(NOT failure EQUAL 0 OR NOT KILN_ROCR)
    kiln_skip_test(fake-gpu-clients "clang, lld or ROCr")
    return()
endif()
add_custom_command(OUTPUT "${kernels}" COMMAND ${build_kernels} DEPENDS kernels.cl VERBATIM)
add_custom_target(fake_gpu_kernels DEPENDS "${kernels}")

function(add_client name)
    add_library(${name}_client STATIC ${name}_client.c)
    target_link_libraries(${name}_client PUBLIC ${ARGN} test_support)
    target_include_directories(${name}_client SYSTEM PUBLIC "${KILN_HSA_INCLUDE_DIR}")
    target_compile_definitions(${name}_client PRIVATE TEST_KERNELS="${kernels}")
    add_dependencies(${name}_client fake_gpu fake_gpu_kernels)
endfunction()
add_client(drm kiln_amdgpu PkgConfig::fake_drm)
add_client(hsa "${KILN_ROCR}")

kiln_add_test_program(test_fake-gpu-devices SOURCES devices_test.c LIBRARIES drm_client)
kiln_add_test_program(test_fake-gpu-pm4 SOURCES pm4_test.c LIBRARIES drm_client)
kiln_add_test_program(test_fake-gpu-aql SOURCES aql_test.c LIBRARIES hsa_client)

# conda-forge's ROCr brings a newer libdrm too.
foreach(test fake-gpu-devices fake-gpu-pm4 fake-gpu-aql)
    kiln_add_test(${test} COMMAND ${on_fake_gpu} $<TARGET_FILE:test_${test}>
                  ENVIRONMENT TSAN_OPTIONS=atexit_sleep_ms=0 LABELS concurrent)
    if(EXISTS "${fetched}")
        kiln_add_test(${test}-fetched COMMAND ${on_fake_gpu} $<TARGET_FILE:test_${test}>
                      ENVIRONMENT "LD_LIBRARY_PATH=${fetched}" LABELS release-only)
    else()
        kiln_skip_test(${test}-fetched "conda-forge's ROCr in .deps")
    endif()
endforeach()

# These clients end with a broken or busy queue, whose signals ROCr keeps where LeakSanitizer does not look.
set_property(TEST fake-gpu-aql APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
