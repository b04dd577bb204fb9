/*
 * Quicker ways to the same result for a few of LLVM's functions. The linker sends their callers here, where it can: a
 * shared LLVM keeps to its own.
 */
#pragma once

namespace kiln
{

// Set while a library is read whose functions will each be materialised before anything looks at their attributes.
extern bool defersUpgrades;

// Set while lld runs. It would reset and parse LLVM's thousands of options, which only bitcode among its inputs needs.
extern bool ignoresLlvmOptions;

} // namespace kiln
