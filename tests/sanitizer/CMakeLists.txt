if(NOT TARGET OpenCL OR NOT KILN_ENABLE_EMU OR NOT KILN_ENABLE_SANITIZER)
    kiln_skip_test(sanitizer "the loader, the emulator or the sanitizer")
    return()
endif()

add_executable(play play.c)
target_link_libraries(play PRIVATE OpenCL kiln_base)
set_target_properties(play PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${KILN_TEST_DIR}")
add_dependencies(play kiln kiln_platform)

set(mistakes python3 "${CMAKE_CURRENT_SOURCE_DIR}/mistakes.py" "${PROJECT_BINARY_DIR}" --target)
kiln_add_test(mistakes_gfx906 COMMAND ${mistakes} gfx906 LABELS release-only)
kiln_add_test(mistakes_gfx1100 COMMAND ${mistakes} gfx1100)
kiln_add_test(mistakes_gfx1201 COMMAND ${mistakes} gfx1201 LABELS release-only)
