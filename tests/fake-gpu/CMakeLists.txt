pkg_check_modules(drm_amdgpu QUIET IMPORTED_TARGET libdrm_amdgpu)
find_path(KILN_HSA_INCLUDE_DIR hsa/amd_hsa_queue.h HINTS /opt/rocm/include DOC "The folder that holds ROCr's hsa/ headers")
if(NOT TARGET kiln_emulator OR NOT drm_amdgpu_FOUND OR NOT KILN_HSA_INCLUDE_DIR)
    kiln_add_test(fake-gpu COMMAND sh -c "echo \"skipped: needs the emulator and the headers of libdrm and ROCr\" && exit 77")
    return()
endif()

add_subdirectory(driver)
