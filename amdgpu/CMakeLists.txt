# The archive, so that libkiln.so keeps these symbols to itself.
if(NOT TARGET msgpack)
    find_path(KILN_MSGPACK_INCLUDE_DIR msgpack.h REQUIRED)
    find_library(KILN_MSGPACK_LIBRARY NAMES libmsgpackc.a libmsgpack-c.a msgpackc msgpack-c REQUIRED)
    add_library(msgpack INTERFACE IMPORTED GLOBAL)
    target_include_directories(msgpack INTERFACE "${KILN_MSGPACK_INCLUDE_DIR}")
    target_link_libraries(msgpack INTERFACE "${KILN_MSGPACK_LIBRARY}")
endif()

add_library(kiln_amdgpu STATIC
    arguments.c
    asic.c
    bundle.c
    code_object.c
    descriptors.c
    driver_rules.c
    drivers.c
    elf.c
    identity.c
    metadata.c
    occupancy.c
    pci.c
    placement.c
    printf.c
    roots.c
    roots_${KILN_OS}.c
    selection.c
    target.c)
target_link_libraries(kiln_amdgpu PUBLIC kiln_base PRIVATE msgpack)
