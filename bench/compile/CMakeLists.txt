find_library(KILN_COMGR_LIBRARY amd_comgr)
find_path(KILN_COMGR_INCLUDE_DIR amd_comgr.h PATH_SUFFIXES amd_comgr)
if(NOT KILN_COMGR_LIBRARY OR NOT KILN_COMGR_INCLUDE_DIR OR NOT TARGET OpenCL)
    message(STATUS "bench_compile needs comgr (libamd-comgr-dev) and Kiln's loader, so it is left out")
    return()
endif()
include("${PROJECT_SOURCE_DIR}/tests/jobs/Corpus.cmake")

add_library(bench_comgr STATIC comgr.c)
target_include_directories(bench_comgr SYSTEM PRIVATE "${KILN_COMGR_INCLUDE_DIR}")
target_link_libraries(bench_comgr PUBLIC kiln_base "${KILN_COMGR_LIBRARY}")

add_executable(comgr_compile comgr_compile.c)
target_link_libraries(comgr_compile PRIVATE bench_comgr)

add_executable(list_platform list_platform.c)
target_link_libraries(list_platform PRIVATE OpenCL kiln_os)

add_executable(bench_compile main.c contenders.c quality.c)
target_link_libraries(bench_compile PRIVATE OpenCL bench_comgr test_corpus m)
target_compile_definitions(bench_compile PRIVATE BENCH_KILN="$<TARGET_FILE:kiln>"
                           BENCH_PLATFORM="$<TARGET_FILE:kiln_platform>" BENCH_LIST="$<TARGET_FILE:list_platform>"
                           BENCH_COMGR_COMPILE="$<TARGET_FILE:comgr_compile>")
add_dependencies(bench_compile kiln kiln_platform list_platform comgr_compile)
