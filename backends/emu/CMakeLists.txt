target_sources(kiln_backends PRIVATE emu.c report.c ../driver/launch.c)
target_link_libraries(kiln_backends PRIVATE kiln_sanitizer kiln_emulator kiln_amdgpu)
