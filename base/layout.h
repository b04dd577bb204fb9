/* Where Kiln's other parts are, found from this code's own file. Results are the caller's to free, or NULL. */
#pragma once

/* The root of the installation or build tree. */
char *kiln_layout_prefix(void);
/* A file in the library folder, such as "libkiln.so". */
char *kiln_layout_library(const char *name);
/* A program under libexec/, such as "kiln-worker". */
char *kiln_layout_helper(const char *name);
