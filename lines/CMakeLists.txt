add_library(kiln_lines STATIC lines.c quote.c)
target_link_libraries(kiln_lines PUBLIC kiln_amdgpu kiln_base kiln_os)

# Only the headers are needed: the library is loaded at run time.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    find_path(KILN_LIBDW_INCLUDE_DIR elfutils/libdw.h DOC "The folder that holds elfutils/libdw.h")
endif()
if(KILN_LIBDW_INCLUDE_DIR)
    target_sources(kiln_lines PRIVATE dwarf.c dwarf_types.c)
    target_include_directories(kiln_lines SYSTEM PRIVATE "${KILN_LIBDW_INCLUDE_DIR}")
else()
    message(STATUS "Reports will give offsets in place of source lines: those need Linux and libdw's headers (libdw-dev)")
    target_sources(kiln_lines PRIVATE dwarf_absent.c)
endif()
