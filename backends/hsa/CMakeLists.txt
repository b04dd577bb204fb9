# Only the headers are needed: the library is loaded at run time.
find_path(KILN_HSA_INCLUDE_DIR hsa/hsa_ext_amd.h HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES include
          DOC "The folder that holds ROCr's hsa/ headers")
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR NOT KILN_HSA_INCLUDE_DIR)
    message(STATUS "The HSA backend is left out: it needs Linux and ROCr's headers (libhsa-runtime-dev)")
    set(table NULL PARENT_SCOPE)
    return()
endif()

include(../driver/sources.cmake)
target_sources(kiln_backends PRIVATE agents.c faults.c hsa.c kfd.c memory.c module.c ring.c rocr.c)
target_include_directories(kiln_backends SYSTEM PRIVATE "${KILN_HSA_INCLUDE_DIR}")
set_property(TARGET kiln_backends APPEND PROPERTY KILN_DRIVERS hsa)
