if(NOT KILN_ENABLE_SANITIZER)
    add_library(kiln_sanitizer STATIC absent.c)
    target_link_libraries(kiln_sanitizer PUBLIC kiln_emulator)
    return()
endif()

add_library(kiln_sanitizer STATIC
    sanitizer.c
    barrier.c
)
target_link_libraries(kiln_sanitizer PUBLIC kiln_emulator)
