# Imports a library, unless the build for Windows has made it. The archive comes first among the names, so that
# libkiln.so keeps these symbols to itself.
function(import_library name header)
    if(NOT TARGET ${name})
        string(TOUPPER "KILN_${name}" prefix)
        find_path(${prefix}_INCLUDE_DIR ${header} REQUIRED)
        find_library(${prefix}_LIBRARY NAMES ${ARGN} REQUIRED)
        add_library(${name} INTERFACE IMPORTED GLOBAL)
        target_include_directories(${name} INTERFACE "${${prefix}_INCLUDE_DIR}")
        target_link_libraries(${name} INTERFACE "${${prefix}_LIBRARY}")
    endif()
endfunction()
import_library(msgpack msgpack.h libmsgpackc.a libmsgpack-c.a msgpackc msgpack-c)
import_library(unzstd zstd.h libzstd.a zstd)
import_library(inflate zlib.h libz.a z)

add_library(kiln_amdgpu STATIC
    arguments.c commands.c pieces.c printf.c selection.c target.c
    descriptors/codec.c descriptors/image.c descriptors/kernel.c descriptors/layout.c
    drivers/drivers.c drivers/rules.c
    object/bundle.c object/code_object.c object/elf.c object/identity.c object/metadata.c object/notes.c
    object/occupancy.c object/placement.c)
target_link_libraries(kiln_amdgpu PUBLIC kiln_base PRIVATE msgpack unzstd inflate)
