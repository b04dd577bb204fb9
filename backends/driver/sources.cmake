# Included by each backend for real hardware.
foreach(source gpu.c launch.c slots.c timeline.c transfer.c)
    target_sources(kiln_backends PRIVATE "${CMAKE_CURRENT_LIST_DIR}/${source}")
endforeach()
