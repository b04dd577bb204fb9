/* A registry of the tests' own, in the scratch folder. Strings live as long as the test. */
#pragma once

#include "base/macros.h"
#include "tests/icd/vendor.h"
#include "tests/support/support.h"

const char *format(const char *pattern, ...) KILN_PRINTF(1);
/* NULL unsets. */
void set(const char *variable, const char *value);
const char *copy_file(const char *from, const char *to_scratch);

/* A copy of the tests' vendor that behaves as `name` says (see vendor.h). Returns its path. */
const char *make_vendor(const char *name);
/* The same, with the file vendors/FILE that names it. */
const char *register_vendor(const char *file, const char *name);
/* The state of a vendor that is already loaded. */
struct vendor_state *state_of(const char *vendor);

/* A suite's case whose tests start with none of the loader's variables, but for the folders vendors/ and layers/. */
TCase *add_case(Suite *suite, const char *name);

/* Runs icd_client, which must exit with 0. */
const struct kiln_process_result *run_client(const char *const *argv);
#define client(loader, ...) run_client((const char *const[]){TEST_CLIENT, loader, __VA_ARGS__, NULL})
