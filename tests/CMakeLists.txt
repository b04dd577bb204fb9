foreach(part support os base amdgpu compiler jobs emulator runtime execution random builtins
             fake-gpu backends icd tools packaging windows)
    add_subdirectory(${part})
endforeach()
