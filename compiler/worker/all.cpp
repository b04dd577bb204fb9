// Nearly all the time that the compiler and the linter spend here goes to LLVM's headers, so those are read only once.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "compiler/worker/device_libraries.cpp"
#include "compiler/worker/fingerprint.cpp"
#include "compiler/worker/main.cpp"
#include "compiler/worker/preview.cpp"
#include "compiler/worker/target_machines.cpp"
// NOLINTEND(bugprone-suspicious-include)
