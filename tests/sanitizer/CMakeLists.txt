if(NOT TARGET OpenCL OR NOT KILN_ENABLE_EMU OR NOT KILN_ENABLE_SANITIZER)
    kiln_skip_test(sanitizer "the loader, the emulator or the sanitizer")
    return()
endif()

add_executable(play play.c)
target_link_libraries(play PRIVATE OpenCL kiln_base)
set_target_properties(play PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${KILN_TEST_DIR}")
add_dependencies(play kiln kiln_platform)

# The other generations have other fences, and LLVM drops other waits. Some have no images.
file(GLOB ordered CONFIGURE_DEPENDS kernels/race/*.cl)
list(FILTER ordered EXCLUDE REGEX "image[^/]*$")
foreach(target gfx803 gfx942 gfx1030)
    kiln_add_test(twins_${target} LABELS release-only
                  COMMAND $<TARGET_FILE:kiln> run --emulate ${target} --sanitize -- $<TARGET_FILE:play> mended ${ordered})
endforeach()
# After a crash the program's own status would stand in place of the 1.
kiln_add_test(at_once LABELS concurrent
              COMMAND sh -c "\"$@\" 2>&1 || echo status $?" sh
                      $<TARGET_FILE:kiln> run --emulate gfx1100 --sanitize --profile /dev/null --
                      $<TARGET_FILE:play> wrong "${CMAKE_CURRENT_SOURCE_DIR}/at_once.cl")
set_tests_properties(at_once PROPERTIES PASS_REGULAR_EXPRESSION "kiln: 5 findings.*status 1\n"
                                        FAIL_REGULAR_EXPRESSION Sanitizer)
# Programs key their caches of binaries by it.
kiln_add_test(sanitized_driver_version LABELS release-only
              COMMAND $<TARGET_FILE:kiln> run --emulate gfx906 --sanitize -- clinfo --prop CL_DRIVER_VERSION)
set_tests_properties(sanitized_driver_version PROPERTIES PASS_REGULAR_EXPRESSION "LC\\) \\[Sanitizer\\]")

kiln_add_suite(findings SOURCES findings.c LIBRARIES kiln_sanitizer)
kiln_add_fuzzer(findings SOURCES fuzz_findings.c LIBRARIES kiln_findings)

set(emulated KILN_BACKEND=emu "OCL_ICD_VENDORS=$<TARGET_FILE:kiln_platform>")
kiln_add_suite(host_order SOURCES host_order.c ../execution/fixture.c LIBRARIES OpenCL kiln_amdgpu
               ENVIRONMENT ${emulated} KILN_SANITIZE=host LABELS concurrent)
add_dependencies(test_host_order kiln_platform)

kiln_add_test(pyopencl_compared LABELS long release-only
              COMMAND $<TARGET_FILE:kiln> run --emulate gfx1100 --compare --
                      "${PROJECT_SOURCE_DIR}/tests/execution/with-pyopencl"
                      "${PROJECT_SOURCE_DIR}/tests/execution/pyopencl_routines.py"
              ENVIRONMENT "XDG_CACHE_HOME=${KILN_TEST_DIR}/cache-compared")
set_tests_properties(pyopencl_compared PROPERTIES FAIL_REGULAR_EXPRESSION "is not compared")

# The rest expect source lines.
if(NOT KILN_LIBDW_INCLUDE_DIR)
    foreach(name mistakes profile reports fault_places)
        kiln_skip_test(${name} libdw-dev)
    endforeach()
    return()
endif()

set(mistakes python3 "${CMAKE_CURRENT_SOURCE_DIR}/mistakes.py" "${PROJECT_BINARY_DIR}" --target)
kiln_add_test(mistakes_gfx906 COMMAND ${mistakes} gfx906 LABELS release-only)
kiln_add_test(mistakes_gfx1100 COMMAND ${mistakes} gfx1100)
kiln_add_test(mistakes_gfx1201 COMMAND ${mistakes} gfx1201 LABELS release-only)
kiln_add_test(profile COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/profile_counts.py" "${PROJECT_BINARY_DIR}")

kiln_add_suite(reports SOURCES reports.c LIBRARIES cjson)
add_dependencies(test_reports play)
target_compile_definitions(test_reports PRIVATE KILN_COMMAND="$<TARGET_FILE:kiln>" PLAYER="$<TARGET_FILE:play>"
                                                PLATFORM="$<TARGET_FILE:kiln_platform>")

kiln_add_suite(fault_places SOURCES fault_places.c ../execution/fixture.c LIBRARIES OpenCL kiln_amdgpu
               ENVIRONMENT ${emulated})
add_dependencies(test_fault_places kiln_platform)
if(KILN_TEST_clang-22)
    kiln_add_test(fault_places_clang-22 COMMAND test_fault_places ENVIRONMENT ${emulated} KILN_CLANG=clang-22
                  LABELS long release-only)
else()
    kiln_skip_test(fault_places_clang-22 clang-22)
endif()
