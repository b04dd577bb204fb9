# Included by each backend for real hardware.
target_link_libraries(kiln_backends PUBLIC kiln_amdgpu)
foreach(source gpu.c launch.c slots.c timeline.c transfer.c)
    target_sources(kiln_backends PRIVATE "${CMAKE_CURRENT_LIST_DIR}/${source}")
endforeach()
