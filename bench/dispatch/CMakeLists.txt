add_executable(bench_dispatch_row dispatch.c)
target_link_libraries(bench_dispatch_row PRIVATE OpenCL kiln_os)
set_target_properties(bench_dispatch_row PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

file(READ bench_dispatch.in script)
string(CONFIGURE "${script}" script @ONLY)
file(GENERATE OUTPUT "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/bench_dispatch" CONTENT "${script}"
     FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
