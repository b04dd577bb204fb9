add_library(fake_gpu MODULE
    aql.c caches.c drm.c drm_contexts.c drm_memory.c drm_submit.c engine.c inject.c interpose_files.c
    interpose_folders.c kfd.c kfd_events.c kfd_memory.c kfd_queues.c machine.c memory.c pm4.c pm4_dispatch.c sysfs.c
    table.c)
target_link_libraries(fake_gpu PRIVATE kiln_emulator kiln_amdgpu kiln_base)
# One replacement calls another, and must not go round through a sanitizer's.
target_link_options(fake_gpu PRIVATE LINKER:-Bsymbolic-functions)
set_target_properties(fake_gpu PROPERTIES OUTPUT_NAME fake-gpu LIBRARY_OUTPUT_DIRECTORY "${KILN_TEST_DIR}")

# The kernel's kfd_ioctl.h includes drm/drm.h, which distributions ship as libdrm/drm.h.
file(CONFIGURE OUTPUT include/drm/drm.h CONTENT "#include <libdrm/drm.h>\n")
target_include_directories(fake_gpu SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/include" ${fake_drm_INCLUDE_DIRS}
                                                   "${KILN_HSA_INCLUDE_DIR}")

# For scripts/with-fake-gpu: the sanitizer's runtime, which has to be loaded before any other library.
set(runtime_file "${KILN_TEST_DIR}/fake-gpu-sanitizer")
file(REMOVE "${runtime_file}")
if(KILN_SANITIZE MATCHES "address|thread" AND CMAKE_C_COMPILER_ID STREQUAL GNU)
    string(SUBSTRING "${CMAKE_MATCH_0}" 0 1 initial)
    file(MAKE_DIRECTORY "${KILN_TEST_DIR}")
    execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-file-name=lib${initial}san.so OUTPUT_FILE "${runtime_file}")
endif()
