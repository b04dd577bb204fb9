add_library(kiln_base STATIC layout_${KILN_OS}.c log.c reason.c record.c roots.c roots_${KILN_OS}.c settings.c
                             stretches.c strings.c text.c)
target_link_libraries(kiln_base PUBLIC kiln_os)
set_source_files_properties(layout_posix.c PROPERTIES COMPILE_DEFINITIONS
                            "KILN_LIBRARY_DIR=\"${CMAKE_INSTALL_LIBDIR}\";KILN_HELPER_DIR=\"${KILN_HELPER_DIR}\"")
