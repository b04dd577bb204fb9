foreach(part support os base amdgpu compiler jobs emulator runtime execution sanitizer random builtins
             fake-gpu descriptors backends icd tools packaging windows)
    add_subdirectory(${part})
endforeach()

kiln_add_test(layers COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/layers.py" LABELS release-only)
