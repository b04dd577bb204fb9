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
if(NOT TARGET kiln-worker)
    kiln_skip_test(jobs_in_worker "the worker")
endif()

include(Corpus.cmake)
kiln_add_suite(hosts SOURCES test_hosts.c LIBRARIES test_plan test_corpus ENVIRONMENT CK_RUN_CASE=hosts)
kiln_add_test(hosts_as_root COMMAND test_hosts ENVIRONMENT CK_RUN_CASE=root)
target_compile_definitions(test_hosts PRIVATE TEST_KILN="$<TARGET_FILE:kiln>" TEST_HELPER_DIR="${KILN_HELPER_DIR}")
add_dependencies(test_hosts kiln)

if(TARGET OpenCL)
    kiln_add_suite(unloading SOURCES test_unloading.c LIBRARIES test_corpus ${CMAKE_DL_LIBS})
    target_compile_definitions(test_unloading PRIVATE TEST_LOADER="$<TARGET_FILE:OpenCL>"
                                                      TEST_PLATFORM="$<TARGET_FILE:kiln_platform>")
    add_dependencies(test_unloading OpenCL kiln_platform)
else()
    kiln_skip_test(unloading "the loader")
endif()

kiln_add_suite(stress SOURCES test_stress.c LIBRARIES test_corpus ENVIRONMENT CK_RUN_CASE=quick LABELS concurrent)
foreach(case worker spawned)
    kiln_add_test(stress-${case} COMMAND test_stress ENVIRONMENT CK_RUN_CASE=${case} LABELS long TIMEOUT 1800)
endforeach()

# The time goes to the compilers, which are not sanitized, so there is little to learn from running it twice.
find_program(KILN_TEST_READELF NAMES llvm-readelf-19 llvm-readelf NAMES_PER_DIR HINTS "${llvm_program_dir}")
kiln_add_suite(real_input SOURCES test_real_input.c LIBRARIES test_corpus LABELS release-only)
target_compile_definitions(test_real_input PRIVATE TEST_READELF="${KILN_TEST_READELF}")
foreach(target gfx900 gfx906 gfx1030 gfx1100)
    foreach(case piglit-${target} hashcat-${target})
        kiln_add_test(real_input-${case} COMMAND test_real_input ENVIRONMENT CK_RUN_CASE=${case} LABELS long
                      TIMEOUT 7200)
    endforeach()
endforeach()
