# Labels decide where a test runs:
#   concurrent    under TSan as well
#   release-only  not under the sanitizers, because it drives programs that are not built with them
#   long          only in `scripts/test --long`
# A test that exits with 77 is counted as skipped.

set(KILN_TEST_DIR "${PROJECT_BINARY_DIR}/tests")

# kiln_add_test(NAME COMMAND ... [ENVIRONMENT ...] [LABELS ...] [TIMEOUT SECONDS])
function(kiln_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" TIMEOUT "COMMAND;ENVIRONMENT;LABELS")
    if(NOT arg_TIMEOUT)
        set(arg_TIMEOUT 600)
    endif()
    set(environment "KILN_BUILD_DIR=${PROJECT_BINARY_DIR}" "KILN_CACHE_DIR=${KILN_TEST_DIR}/cache"
                    CK_DEFAULT_TIMEOUT=120 ${arg_ENVIRONMENT})
    if(KILN_SANITIZE MATCHES address)
        # gcc's ASan guesses at the thread-local storage of a library loaded late, such as libdw, and may crash on it.
        list(PREPEND environment LSAN_OPTIONS=intercept_tls_get_addr=0)
    endif()
    add_test(NAME ${name} COMMAND ${arg_COMMAND})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" LABELS "${arg_LABELS}" TIMEOUT ${arg_TIMEOUT}
                                            SKIP_RETURN_CODE 77)
endfunction()

# kiln_skip_test(NAME MISSING) stands in for a test that cannot be built here, so that it is counted.
function(kiln_skip_test name missing)
    kiln_add_test(${name} COMMAND sh -c "echo \"skipped: $0\" && exit 77" "${missing}")
endfunction()

# kiln_add_test_program(NAME SOURCES ... [LIBRARIES ...]) builds a Check program whose sources define test_suite().
function(kiln_add_test_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
    add_executable(${name} ${arg_SOURCES})
    target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} test_support)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${KILN_TEST_DIR}")
endfunction()

# kiln_add_suite(NAME SOURCES ... [LIBRARIES ...] [what kiln_add_test takes]) builds test_NAME and runs it once.
function(kiln_add_suite name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" TIMEOUT "SOURCES;LIBRARIES;ENVIRONMENT;LABELS")
    kiln_add_test_program(test_${name} SOURCES ${arg_SOURCES} LIBRARIES ${arg_LIBRARIES})
    kiln_add_test(${name} COMMAND test_${name} ENVIRONMENT ${arg_ENVIRONMENT} LABELS ${arg_LABELS}
                  TIMEOUT ${arg_TIMEOUT})
endfunction()

# kiln_add_fuzzer(NAME SOURCES ... LIBRARIES ...) builds fuzz_NAME in the fuzz preset. Elsewhere it only compiles the
# sources, so that they cannot rot.
add_custom_target(fuzzers)
function(kiln_add_fuzzer name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
    if(KILN_BUILD_FUZZERS)
        add_executable(fuzz_${name} ${arg_SOURCES})
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
        set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${KILN_TEST_DIR}")
        add_dependencies(fuzzers fuzz_${name})
    else()
        add_library(fuzz_${name} OBJECT ${arg_SOURCES})
    endif()
    target_link_libraries(fuzz_${name} PRIVATE ${arg_LIBRARIES})
endfunction()
