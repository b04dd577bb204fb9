add_library(fake_gpu MODULE
    aql.c caches.c drm.c drm_contexts.c drm_memory.c drm_submit.c engine.c inject.c interpose_files.c
    interpose_folders.c kfd.c kfd_events.c kfd_memory.c kfd_queues.c machine.c memory.c pm4.c pm4_dispatch.c sysfs.c
    table.c)
target_link_libraries(fake_gpu PRIVATE kiln_emulator kiln_amdgpu kiln_base)
set_target_properties(fake_gpu PROPERTIES OUTPUT_NAME fake-gpu LIBRARY_OUTPUT_DIRECTORY "${KILN_TEST_DIR}")

# The kernel's kfd_ioctl.h includes drm/drm.h, which distributions ship as libdrm/drm.h.
file(CONFIGURE OUTPUT include/drm/drm.h CONTENT "#include <libdrm/drm.h>\n")
target_include_directories(fake_gpu SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/include" ${drm_amdgpu_INCLUDE_DIRS}
                                                   "${KILN_HSA_INCLUDE_DIR}")
