/* What the processes of an emulated program leave behind, and what `kiln run` makes of it at the end. */
#pragma once

#include "sanitizer/ledger.h"

/* Those that are not wanted are NULL. */
struct cli_run_outputs {
    const char *report, *profile;
};

/* Makes a folder for the records, and names it in the environment. Gives an exit code. */
int cli_outcome_prepare(struct cli_run_outputs outputs);
/* Prints the summary, writes the outputs and removes the folder. False after a fault or a finding. */
bool cli_outcome_conclude(void);
/* For a program that never started. */
void cli_outcome_abandon(void);

/* SARIF if the name ends in .sarif, and otherwise JSON. A failure has been reported. */
bool cli_findings_write(const struct kiln_ledger *findings, const char *path);
