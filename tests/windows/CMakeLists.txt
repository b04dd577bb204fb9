# The shipped files run in a new Wine prefix, after `scripts/setup --tests`. Debian has no clang for Windows, so a relay
# hands the arguments of clang.exe and ld.lld.exe to the Linux compiler. D3DKMT, DXGI, Plug and Play, Microsoft's
# package and not being elevated are stand-ins, patched into the DLLs' import tables.
if(NOT KILN_BUILD_LOADER OR NOT KILN_ENABLE_EMU)
    kiln_skip_test(windows "the loader and the emulator")
    return()
endif()
set(cross_build "${CMAKE_CURRENT_BINARY_DIR}/cross-build")

kiln_add_test(windows_build COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/cross-build" "${cross_build}"
              -DKILN_WERROR=${KILN_WERROR} "-DCMAKE_C_COMPILER_LAUNCHER=${CMAKE_C_COMPILER_LAUNCHER}" LABELS release-only)

kiln_add_test_program(test_windows SOURCES test_commands.c test_loader.c test_platform.c wine.c)
target_compile_definitions(test_windows PRIVATE TEST_CROSS_BUILD="${cross_build}" TEST_KILN="$<TARGET_FILE:kiln>")
add_dependencies(test_windows kiln)
kiln_add_test(windows COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/under-wine" "${cross_build}" $<TARGET_FILE:test_windows>
              LABELS release-only)

set_tests_properties(windows_build PROPERTIES FIXTURES_SETUP windows)
set_tests_properties(windows PROPERTIES FIXTURES_REQUIRED windows)
