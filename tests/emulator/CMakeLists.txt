if(NOT TARGET kiln_emulator)
    kiln_skip_test(emulator "the emulator")
    return()
endif()

find_program(KILN_TEST_OBJCOPY NAMES llvm-objcopy-19 llvm-objcopy)
# The first to know every target. Other versions spell a few operands differently.
find_program(KILN_TEST_OBJDUMP_22 llvm-objdump-22)
find_program(KILN_TEST_MC_22 llvm-mc-22)

add_library(test_machine STATIC machine.c)
target_link_libraries(test_machine PUBLIC kiln_emulator kiln_amdgpu test_support)
target_compile_definitions(test_machine PRIVATE TEST_MC="${KILN_TEST_MC_22}" TEST_OBJCOPY="${KILN_TEST_OBJCOPY}")

kiln_add_suite(instructions SOURCES test_instructions.c test_arithmetic.c test_lanes.c test_images.c test_sharing.c
               LIBRARIES test_machine)
target_compile_definitions(test_instructions PRIVATE CASE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/cases/")
kiln_add_suite(dispatches SOURCES test_dispatches.c test_faults.c test_teams.c LIBRARIES test_machine LABELS concurrent)
kiln_add_suite(variants SOURCES test_variants.c LIBRARIES kiln_emulator)
kiln_add_suite(fusing SOURCES test_fusing.c LIBRARIES kiln_emulator)

kiln_add_suite(wild_code SOURCES test_wild_code.c wild_code.c LIBRARIES test_machine)
kiln_add_fuzzer(emulator SOURCES fuzz_emulator.c wild_code.c LIBRARIES kiln_emulator kiln_amdgpu)

if(KILN_OS STREQUAL posix)
    include(../jobs/Corpus.cmake)
    kiln_add_suite(decoder SOURCES test_decoder.c LIBRARIES kiln_emulator test_corpus ENVIRONMENT CK_RUN_CASE=quick
                   LABELS release-only)
    target_compile_definitions(test_decoder PRIVATE TEST_OBJDUMP="${KILN_TEST_OBJDUMP_22}" TEST_MC="${KILN_TEST_MC_22}")
    kiln_add_test(decoder-whole COMMAND test_decoder ENVIRONMENT CK_RUN_CASE=whole LABELS long TIMEOUT 14400)
    kiln_add_test(decoder-whole-clang22 COMMAND test_decoder ENVIRONMENT CK_RUN_CASE=whole KILN_CLANG=clang-22
                  LABELS long TIMEOUT 14400)
    if(KILN_TEST_MC_22)
        kiln_add_test(opcode-numbers COMMAND "${PROJECT_SOURCE_DIR}/scripts/derive-opcodes" --check LABELS release-only)
    else()
        kiln_skip_test(opcode-numbers llvm-mc-22)
    endif()
endif()
