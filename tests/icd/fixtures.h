/* A registry of the tests' own, in the scratch folder. Strings live as long as the test. */
#pragma once

#include "base/macros.h"
#include "tests/icd/vendor.h"
#include "tests/support/support.h"

/* NULL unsets. */
void set(const char *variable, const char *value);

/* A copy of the tests' vendor that behaves as `name` says (see vendor.h). Returns its path. */
const char *make_vendor(const char *name);
/* The same, with the file vendors/FILE that names it. */
const char *register_vendor(const char *file, const char *name);
/* The state of a vendor that is already loaded. */
struct vendor_state *state_of(const char *vendor);

/* A suite's case whose tests start with none of the loader's variables, but for the folders vendors/ and layers/. */
TCase *add_case(Suite *suite, const char *name);

/* Runs icd_client, which must exit with 0. */
#define client(loader, ...) test_expect_exit(0, test_run(TEST_CLIENT, loader, __VA_ARGS__))
