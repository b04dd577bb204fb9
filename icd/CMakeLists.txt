# What the loader shares with `kiln doctor`.
add_library(kiln_discovery STATIC icd_file.c layers.c order.c search.c system_${KILN_OS}.c table.c variables.c vendors.c)
target_link_libraries(kiln_discovery PUBLIC kiln_base)
if(WIN32)
    target_sources(kiln_discovery PRIVATE adapters_windows.c)
endif()

if(NOT KILN_BUILD_LOADER)
    if(KILN_SYSTEM_LOADER)
        add_library(OpenCL UNKNOWN IMPORTED GLOBAL)
        set_target_properties(OpenCL PROPERTIES IMPORTED_LOCATION "${KILN_SYSTEM_LOADER}")
    endif()
    return()
endif()

add_library(OpenCL SHARED answers.c bottom.c exports.c loader.c)
target_link_libraries(OpenCL PRIVATE kiln_discovery)

# Only exports.c is on the path of an ordinary call. Most of its functions fit a cache line, and are a tenth slower
# across two. The functions of bottom.c end in a jump, so no vendor's stack trace needs their unwind tables.
if(CMAKE_BUILD_TYPE STREQUAL "Release")
    target_compile_options(kiln_discovery PRIVATE -Os)
    set_source_files_properties(answers.c loader.c PROPERTIES COMPILE_OPTIONS -Os)
    set_source_files_properties(bottom.c PROPERTIES COMPILE_OPTIONS "-Os;-fno-asynchronous-unwind-tables")
    set_source_files_properties(exports.c PROPERTIES COMPILE_OPTIONS
                                "-falign-functions=64;-fno-align-jumps;-Wno-ignored-optimization-argument")
endif()

include(Exports.cmake)
if(WIN32)
    set(exports "${CMAKE_CURRENT_BINARY_DIR}/OpenCL.def")
    target_sources(OpenCL PRIVATE "${exports}")
    set_target_properties(OpenCL PROPERTIES PREFIX "")
else()
    set(exports "${CMAKE_CURRENT_BINARY_DIR}/OpenCL.map")
    set_property(SOURCE exports.c APPEND PROPERTY COMPILE_OPTIONS -fvisibility=default)
    target_link_options(OpenCL PRIVATE "LINKER:--version-script=${exports}" LINKER:-Bsymbolic
                                       LINKER:-z,noseparate-code LINKER:-z,now)
    set_target_properties(OpenCL PROPERTIES VERSION 1.0.0 SOVERSION 1 LINK_DEPENDS "${exports}")
endif()
kiln_write_exports("${exports}")

install(TARGETS OpenCL COMPONENT loader)
