# The archive, so that libkiln.so keeps these symbols to itself.
if(NOT TARGET msgpack)
    find_path(KILN_MSGPACK_INCLUDE_DIR msgpack.h REQUIRED)
    find_library(KILN_MSGPACK_LIBRARY NAMES libmsgpackc.a libmsgpack-c.a msgpackc msgpack-c REQUIRED)
    add_library(msgpack INTERFACE IMPORTED GLOBAL)
    target_include_directories(msgpack INTERFACE "${KILN_MSGPACK_INCLUDE_DIR}")
    target_link_libraries(msgpack INTERFACE "${KILN_MSGPACK_LIBRARY}")
endif()

add_library(kiln_amdgpu STATIC
    arguments.c asic.c driver_rules.c drivers.c occupancy.c pci.c printf.c selection.c target.c
    descriptors/descriptors.c
    object/bundle.c object/code_object.c object/elf.c object/identity.c object/metadata.c object/placement.c)
target_link_libraries(kiln_amdgpu PUBLIC kiln_base PRIVATE msgpack)
