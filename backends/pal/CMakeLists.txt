# Only the headers are needed: the library is loaded at run time.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    pkg_check_modules(drm QUIET libdrm_amdgpu>=2.4.101)
endif()
if(NOT drm_FOUND)
    message(STATUS "The PAL backend is left out: it needs Linux and libdrm's headers (libdrm-dev)")
    set(table NULL PARENT_SCOPE)
    return()
endif()

include(../driver/sources.cmake)
target_sources(kiln_backends PRIVATE context.c dispatch.c host_memory.c libdrm.c memory.c nodes.c pal.c pm4.c ring.c)
target_include_directories(kiln_backends SYSTEM PRIVATE ${drm_INCLUDE_DIRS})
set_property(TARGET kiln_backends APPEND PROPERTY KILN_DRIVERS pal)
