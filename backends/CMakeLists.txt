add_library(kiln_backends STATIC board.c choice.c)
target_link_libraries(kiln_backends PUBLIC kiln_amdgpu kiln_base)

# Each backend's folder adds its sources to kiln_backends. choice.c learns its table's address, or NULL.
foreach(backend hsa pal emu)
    string(TOUPPER ${backend} name)
    set(table NULL)
    if(KILN_ENABLE_${name})
        set(table "(&kiln_backend_${backend})")
        if(WIN32 AND backend STREQUAL pal)
            target_sources(kiln_backends PRIVATE adapters_windows.c)
        else()
            add_subdirectory(${backend})
        endif()
    endif()
    set_property(SOURCE choice.c APPEND PROPERTY COMPILE_DEFINITIONS "KILN_BACKEND_${name}=${table}")
endforeach()

# On Windows, AMD's runtime takes PAL's route unless it is told otherwise.
set_property(SOURCE choice.c APPEND PROPERTY COMPILE_DEFINITIONS "KILN_DEFAULT_REQUEST=$<IF:$<BOOL:${WIN32}>,PAL,AUTO>")
