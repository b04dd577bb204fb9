/*
 * With `-mllvm -kiln-fingerprint`, a step stops once the libraries are linked, and writes all that the optimiser and
 * the back end would go by: LLVM's own record of the processor, and the module. Neither has the processor's name, so
 * two GPUs that give the same output get the same code.
 */
#pragma once

namespace clang
{
class CompilerInstance;
}

namespace kiln
{

// Does nothing without that option. Call it after the pass that links the libraries is added.
void addFingerprintPass(clang::CompilerInstance &clang);

} // namespace kiln
