find_library(KILN_POCL_LIBRARY NAMES libpocl.so.2 pocl)
find_library(KILN_OCLGRIND_LIBRARY oclgrind-rt-icd PATH_SUFFIXES oclgrind)
if(NOT KILN_ENABLE_EMU OR NOT KILN_BUILD_LOADER OR NOT KILN_POCL_LIBRARY OR NOT KILN_OCLGRIND_LIBRARY)
    message(STATUS "bench_emulator needs the emulator, Kiln's loader, PoCL and Oclgrind, so it is left out")
    return()
endif()

add_executable(bench_emulator main.c)
target_link_libraries(bench_emulator PRIVATE OpenCL kiln_os m)
target_compile_definitions(bench_emulator PRIVATE
    KILN_LIBRARY="$<TARGET_FILE:kiln_platform>" POCL_LIBRARY="${KILN_POCL_LIBRARY}"
    OCLGRIND_LIBRARY="${KILN_OCLGRIND_LIBRARY}" KERNEL_FILE="${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl")
add_dependencies(bench_emulator kiln_platform)
