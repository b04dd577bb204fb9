if(NOT KILN_BUILD_LOADER OR NOT KILN_SYSTEM_LOADER)
    message(STATUS "bench_loader needs Kiln's loader and the system's, so it is left out")
    return()
endif()

add_library(bench_idle_vendor MODULE vendor.c)
target_link_options(bench_idle_vendor PRIVATE LINKER:-Bsymbolic)
set_target_properties(bench_idle_vendor PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
file(GENERATE OUTPUT vendors/idle.icd CONTENT "$<TARGET_FILE:bench_idle_vendor>\n")

add_executable(bench_loader main.c)
target_link_libraries(bench_loader PRIVATE kiln_os)
target_compile_definitions(bench_loader PRIVATE KILN_LOADER="$<TARGET_FILE:OpenCL>" SYSTEM_LOADER="${KILN_SYSTEM_LOADER}"
                                                VENDOR_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/vendors/")
add_dependencies(bench_loader OpenCL bench_idle_vendor)
