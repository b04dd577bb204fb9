# What `kiln run` shares with the platform.
add_library(kiln_findings STATIC kinds.c ledger.c suppressions.c)
target_link_libraries(kiln_findings PUBLIC kiln_lines)

if(NOT KILN_ENABLE_SANITIZER)
    add_library(kiln_sanitizer STATIC absent.c)
    target_link_libraries(kiln_sanitizer PUBLIC kiln_emulator kiln_findings)
    return()
endif()

add_library(kiln_sanitizer STATIC
    sanitizer.c
    publish.c records.c report.c spot.c
    elements.c footprint.c miscompile.c
    barrier.c bounds.c names.c read_only.c
    race/backlog.c race/detector.c race/history.c race/kept_words.c race/order.c race/spare_words.c
    race/verdict.c race/visit.c
    profile/banks.c profile/detector.c profile/sheet.c profile/totals.c
    uninitialized/detector.c uninitialized/origin.c uninitialized/plan.c uninitialized/registers.c
    uninitialized/shadow.c
    wait.c
)
target_include_directories(kiln_sanitizer SYSTEM PRIVATE "${KILN_XXHASH_INCLUDE_DIR}")
target_link_libraries(kiln_sanitizer PUBLIC kiln_emulator kiln_findings)
