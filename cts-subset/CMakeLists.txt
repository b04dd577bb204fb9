if(NOT TARGET OpenCL)
    kiln_skip_test(conformance "an OpenCL loader")
    return()
endif()

add_executable(spec_cases cases/main.c cases/fixture.c cases/platform.c cases/device.c cases/context.c cases/program.c
                          cases/link.c cases/kernel.c cases/compiler.c)
set_target_properties(spec_cases PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${KILN_TEST_DIR}")
target_link_libraries(spec_cases PRIVATE OpenCL PkgConfig::check m)
# The runner chooses the loader.
set_target_properties(spec_cases PROPERTIES SKIP_BUILD_RPATH ON)
add_dependencies(spec_cases kiln_platform)

# conformance_run(NAME ARGUMENTS... [LABELS ...] [TIMEOUT SECONDS])
function(conformance_run name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" TIMEOUT LABELS)
    kiln_add_test(conformance_${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run" ${arg_UNPARSED_ARGUMENTS}
                  LABELS ${arg_LABELS} TIMEOUT ${arg_TIMEOUT})
endfunction()

conformance_run(offline --backend offline spec)
conformance_run(pocl --vendor pocl spec --system-loader LABELS long release-only)
if(KILN_ENABLE_EMU)
    conformance_run(quick --backend emu --quick LABELS release-only)
    conformance_run(piglit --backend emu piglit LABELS long release-only TIMEOUT 3600)
else()
    kiln_skip_test(conformance_quick "the emulator")
endif()

kiln_add_test(conformance_runner COMMAND python3 -m unittest discover -s "${CMAKE_CURRENT_SOURCE_DIR}/tests"
              LABELS release-only)
