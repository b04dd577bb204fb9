if(NOT KILN_OS STREQUAL posix)
    return()
endif()

# These tests compare the worker with the programs of its own LLVM.
get_directory_property(llvm_program_dir DIRECTORY "${PROJECT_SOURCE_DIR}/compiler/worker" DEFINITION llvm_program_dir)
find_program(KILN_TEST_CLANG NAMES clang-19 clang NAMES_PER_DIR HINTS "${llvm_program_dir}")
find_program(KILN_TEST_LLD NAMES ld.lld-19 ld.lld NAMES_PER_DIR HINTS "${llvm_program_dir}")
find_path(KILN_TEST_DEVICE_LIBS opencl.bc PATH_SUFFIXES amdgcn/bitcode lib/amdgcn/bitcode
          PATHS "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}" "${PROJECT_BINARY_DIR}")
execute_process(COMMAND "${KILN_TEST_CLANG}" -print-resource-dir OUTPUT_VARIABLE resource_dir
                OUTPUT_STRIP_TRAILING_WHITESPACE)

add_library(test_plan STATIC plan.c)
target_link_libraries(test_plan PUBLIC kiln_jobs test_support)
target_compile_definitions(test_plan PUBLIC TEST_CLANG="${KILN_TEST_CLANG}" TEST_LLD="${KILN_TEST_LLD}"
                           TEST_DEVICE_LIBS="${KILN_TEST_DEVICE_LIBS}" TEST_RESOURCE_DIR="${resource_dir}")

kiln_add_suite(jobs SOURCES test_jobs.c LIBRARIES test_plan)
