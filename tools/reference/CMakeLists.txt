# The man page, shell completion and the settings page, all printed from the tables that the code itself uses.
add_executable(kiln-reference main.c completion.c manual.c settings_page.c)
target_link_libraries(kiln-reference PRIVATE kiln_commands)
set_target_properties(kiln-reference PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

function(add_page page name destination)
    set(file "${CMAKE_CURRENT_BINARY_DIR}/${page}.page")
    add_custom_command(OUTPUT "${file}" COMMAND kiln-reference ${page} > "${file}" DEPENDS kiln-reference)
    add_custom_target(page_${page} ALL DEPENDS "${file}")
    install(FILES "${file}" DESTINATION "${destination}" RENAME ${name} COMPONENT platform)
endfunction()
add_page(man kiln.1 "${CMAKE_INSTALL_MANDIR}/man1")
add_page(bash kiln "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")

add_custom_target(update-settings-page COMMAND kiln-reference settings > "${PROJECT_SOURCE_DIR}/docs/settings.md")
