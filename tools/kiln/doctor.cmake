target_sources(kiln_commands PRIVATE
    doctor/command.c
    doctor/drivers_${KILN_OS}.c
    doctor/load_error_${KILN_OS}.c
    doctor/nodes_${KILN_OS}.c
    doctor/own_state.c
    doctor/print.c
    doctor/probe.c
    doctor/registry.c
    doctor/report.c
    run.c)
target_link_libraries(kiln_commands PUBLIC kiln_discovery)

set_source_files_properties(run.c PROPERTIES COMPILE_DEFINITIONS KILN_HAS_EMULATOR=$<BOOL:${KILN_ENABLE_EMU}>)
if(KILN_ENABLE_EMU)
    target_link_libraries(kiln_commands PUBLIC kiln_emulator)
endif()
