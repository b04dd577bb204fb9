/*
 * Links the device libraries as -mlink-builtin-bitcode does, at a cost that depends only on what the program uses.
 *
 * For every program, clang reads the declarations of some 13,000 library functions, sets attributes on each, and
 * destroys them again. Here the supervisor reads them once and its children inherit them. A child moves the few that
 * its program can reach into a small module, and gives that the treatment which clang gives the whole.
 */
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FileSystem.h>

namespace clang
{
class CompilerInstance;
}

namespace kiln
{

struct Library {
    std::unique_ptr<llvm::Module> module; // function bodies are read on demand
    llvm::sys::fs::file_status file;
    // Where each global stands in the module. The linker's order, and so the binary's layout, follows from it.
    llvm::DenseMap<const llvm::GlobalValue *, size_t> positions;
};

class DeviceLibraries
{
  public:
    // Returns whether it read the file, which it does unless it has it already. Clang is left to report a bad one.
    bool load(const std::string &path);

    // In a child: takes over the linking of the libraries that `clang` was told to link. If this returns true, the
    // program must be compiled in context(). If false, `clang` is unchanged.
    bool takeOver(clang::CompilerInstance &clang);

    llvm::LLVMContext &context()
    {
        return sharedContext;
    }

  private:
    llvm::LLVMContext sharedContext;
    std::map<std::string, Library> loaded;
};

} // namespace kiln
