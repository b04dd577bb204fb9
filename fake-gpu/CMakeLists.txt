pkg_check_modules(fake_drm QUIET IMPORTED_TARGET GLOBAL libdrm libdrm_amdgpu)
find_path(KILN_HSA_INCLUDE_DIR hsa/hsa_ext_amd.h HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES include)
if(NOT TARGET kiln_emulator OR NOT fake_drm_FOUND OR NOT KILN_HSA_INCLUDE_DIR)
    message(STATUS "The fake GPU is left out: it needs the emulator, libdrm-dev and libhsa-runtime-dev")
    return()
endif()

add_library(fake_gpu MODULE
    aql.c caches.c drm.c drm_contexts.c drm_memory.c drm_submit.c engine.c inject.c interpose_files.c
    interpose_folders.c kfd.c kfd_events.c kfd_memory.c kfd_queues.c l2.c machine.c memory.c pm4.c pm4_dispatch.c
    sysfs.c table.c)
target_link_libraries(fake_gpu PRIVATE kiln_emulator kiln_amdgpu kiln_base)
# One replacement calls another, and must not go round through a sanitizer's.
target_link_options(fake_gpu PRIVATE LINKER:-Bsymbolic-functions)
set_target_properties(fake_gpu PROPERTIES OUTPUT_NAME fake-gpu LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

# The kernel's kfd_ioctl.h includes drm/drm.h, which distributions ship as libdrm/drm.h.
file(CONFIGURE OUTPUT include/drm/drm.h CONTENT "#include <libdrm/drm.h>\n")
target_include_directories(fake_gpu SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/include" ${fake_drm_INCLUDE_DIRS}
                                                   "${KILN_HSA_INCLUDE_DIR}")

# For scripts/with-fake-gpu: the sanitizer's runtime, which has to be loaded before any other library.
set(runtime_file "${CMAKE_CURRENT_BINARY_DIR}/sanitizer")
file(REMOVE "${runtime_file}")
if(KILN_SANITIZE MATCHES "address|thread" AND CMAKE_C_COMPILER_ID STREQUAL GNU)
    string(SUBSTRING "${CMAKE_MATCH_0}" 0 1 initial)
    execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-file-name=lib${initial}san.so OUTPUT_FILE "${runtime_file}")
endif()
