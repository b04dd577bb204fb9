if(NOT TARGET cjson)
    pkg_check_modules(cjson REQUIRED IMPORTED_TARGET GLOBAL libcjson)
    add_library(cjson ALIAS PkgConfig::cjson)
endif()

# The commands are a library because the reference pages are generated from their tables.
add_library(kiln_commands STATIC
    arguments.c
    cache.c
    check.c
    compile/budget.c
    compile/captured.c
    compile/clashes.c
    compile/depfile.c
    compile/embed.c
    compile/jobs.c
    compile/names.c
    compile/outputs.c
    compile/report.c
    compile/request.c
    compile/run.c
    doctor/command.c
    doctor/drivers_${KILN_OS}.c
    doctor/load_error_${KILN_OS}.c
    doctor/nodes_${KILN_OS}.c
    doctor/own_state.c
    doctor/print.c
    doctor/probe.c
    doctor/registry.c
    doctor/report.c
    files.c
    help.c
    inspect.c
    json.c
    kernel_report.c
    messages.c
    run/command.c
    run/findings.c
    run/outcome.c
    run/profile.c
    run/profile_page.c
    style.c
    targets.c)
kiln_embed_text(kiln_commands embed_header_template compile/embed_header.in)
kiln_embed_text(kiln_commands embed_source_template compile/embed_source.in)
kiln_embed_text(kiln_commands profile_page_head run/profile_head.html)
target_link_libraries(kiln_commands PUBLIC kiln_compiler kiln_amdgpu kiln_discovery kiln_findings cjson)

set_source_files_properties(run/command.c PROPERTIES COMPILE_DEFINITIONS
    "KILN_HAS_EMULATOR=$<BOOL:${KILN_ENABLE_EMU}>;KILN_HAS_SANITIZER=$<BOOL:${KILN_ENABLE_SANITIZER}>")

add_executable(kiln main.c)
target_link_libraries(kiln PRIVATE kiln_commands)
install(TARGETS kiln COMPONENT platform)
