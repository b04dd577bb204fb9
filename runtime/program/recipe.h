/* What a variant was built from, kept for an emulated GPU so that it can be built again in another way. */
#pragma once

#include "compiler/compiler.h"
#include "lines/lines.h"

/* It never changes, and counts its references. The functions take NULL. */
struct kiln_recipe;

/*
 * Copies the request. `inputs` has an item for each of a link's, which is NULL where the application gave a binary.
 * NULL if memory ran out.
 */
struct kiln_recipe *kiln_recipe_create(const struct kiln_build_request *request, struct kiln_recipe *const *inputs);
struct kiln_recipe *kiln_recipe_retain(struct kiln_recipe *recipe);
void kiln_recipe_release(struct kiln_recipe *recipe);

/* The recipe must outlive it. */
struct kiln_line_supplier kiln_recipe_line_supplier(struct kiln_recipe *recipe);
bool kiln_recipe_build_unoptimised(const struct kiln_recipe *recipe, struct kiln_text *out_elf,
                                   struct kiln_reason *reason);
