/* What the options that only clang's driver knows mean to its front end. The driver itself is asked, with -###. */
#pragma once

#include "compiler/options/options.h"

/* `printed` has the driver's command line without the options, and then the one with them. False if it has not. */
bool kiln_driver_compare(struct kiln_options *options, const char *printed);
/* Makes the same changes to `arguments`. */
void kiln_driver_apply(const struct kiln_options *options, struct kiln_strings *arguments);
