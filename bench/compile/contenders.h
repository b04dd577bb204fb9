/* The ways to build a program for gfx906. Each returns the milliseconds that it took, or NAN if it failed. */
#pragma once

#include "compiler/compiler.h"
#include "tests/jobs/corpus.h"

typedef double contender(const struct corpus_program *program);

/* Processes write into `scratch`, and so does Kiln's cache. */
bool contenders_init(const char *scratch);

/* In the warm process, for each offline device that has a compiler. */
bool build_for_every_device(const struct corpus_program *program);

contender by_kiln, by_comgr, by_driver, by_kiln_process, by_comgr_process;
contender by_kiln_cache_miss, by_kiln_cache_hit;
/* These two build for eight targets. */
contender by_kiln_one_job, by_kiln_two_jobs;
/* These share nothing but the machine, so they show the most that a second processor gives on it. */
contender by_two_drivers_in_turn, by_two_drivers_at_once;
/* Whole processes, like by_kiln_process. */
contender by_kiln_on_two_cores, by_kiln_undivided, by_kiln_from_cached_parts;
/* Each is held to one processor, so that its time is processor time. The last two build for fifteen targets. */
contender by_kiln_on_one_core, by_kiln_undivided_on_one_core, by_one_command, by_fifteen_commands;

/* These two keep what they build. The first is in this process and has one job; `option` may be NULL. */
double build_with_result(const struct corpus_program *program, const char *option,
                         struct kiln_build_result *out_result);
bool build_by_driver(const struct corpus_program *program, struct kiln_text *out_binary);
