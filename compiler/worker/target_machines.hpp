/*
 * LLVM builds a GPU's tables of registers and legal operations anew for each program, which is a sixth of a small
 * build. Here the supervisor builds them once, and a child hands its inherited copy to clang in place of a new one.
 */
#pragma once

#include <string>
#include <vector>

namespace kiln
{

// Call once, after LLVM's AMDGPU target has been set up.
void interceptTargetMachines();

// Makes a machine for -O3, the default. Returns false if it has one like it already.
bool prepareTargetMachine(const std::string &cpu, const std::vector<std::string> &features);

// For a job that sets LLVM's own options, which might have gone into the tables.
void forgetTargetMachines();

} // namespace kiln
