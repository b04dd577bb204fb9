#include "compiler/worker/device_libraries.hpp"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendDiagnostic.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Transforms/IPO/Internalize.h>

#include "compiler/worker/shortcuts.hpp"

// What clang applies to each function of a built-in library. It is exported, but its header is not installed.
namespace clang::CodeGen
{
void mergeDefaultFunctionDefinitionAttributes(llvm::Function &, const CodeGenOptions &, const LangOptions &,
                                              const TargetOptions &, bool willInternalize);
}

namespace kiln
{
namespace
{

using namespace llvm;

bool isSameFile(const sys::fs::file_status &a, const sys::fs::file_status &b)
{
    return a.getUniqueID() == b.getUniqueID() && a.getSize() == b.getSize() &&
           a.getLastModificationTime() == b.getLastModificationTime();
}

// No device library has any of these, so extract() leaves one that has them whole.
bool isDivisible(const Module &module)
{
    return module.getComdatSymbolTable().empty() && module.ifunc_empty() && module.getModuleInlineAsm().empty();
}

// The library's globals that `program` names, and all that those lead to.
Expected<std::vector<GlobalValue *>> findReachable(Module &library, const Module &program)
{
    SetVector<Constant *> found;
    auto addOperands = [&found](User &user) {
        for (Value *operand : user.operand_values())
            if (isa_and_nonnull<Constant>(operand) && !isa<ConstantData>(operand))
                found.insert(cast<Constant>(operand));
    };

    for (const GlobalValue &wanted : program.global_values())
        if (GlobalValue *offered = library.getNamedValue(wanted.getName()))
            found.insert(offered);
    for (GlobalVariable &variable : library.globals())
        if (variable.hasAppendingLinkage())
            found.insert(&variable);

    std::vector<GlobalValue *> reachable;
    for (size_t i = 0; i < found.size(); i++) {
        Constant *constant = found[i];
        if (auto *function = dyn_cast<Function>(constant)) {
            if (Error error = function->materialize())
                return error;
            for (Instruction &instruction : instructions(*function))
                addOperands(instruction);
        }
        addOperands(*constant);
        if (auto *global = dyn_cast<GlobalValue>(constant))
            reachable.push_back(global);
    }
    return reachable;
}

// Moves out of the library what `program` can reach. The rest is of no further use.
Expected<std::unique_ptr<Module>> extract(Library &library, const Module &program)
{
    Module &whole = *library.module;
    if (!isDivisible(whole))
        return std::move(library.module);
    Expected<std::vector<GlobalValue *>> globals = findReachable(whole, program);
    if (!globals)
        return globals.takeError();
    llvm::sort(*globals, [&library](const GlobalValue *a, const GlobalValue *b) {
        return library.positions.lookup(a) < library.positions.lookup(b);
    });

    auto part = std::make_unique<Module>(whole.getModuleIdentifier(), whole.getContext());
    part->setTargetTriple(whole.getTargetTriple());
    part->setDataLayout(whole.getDataLayout());
    for (NamedMDNode &named : whole.named_metadata())
        for (MDNode *operand : named.operands())
            part->getOrInsertNamedMetadata(named.getName())->addOperand(operand);

    for (GlobalValue *global : *globals) {
        global->removeFromParent();
        if (auto *function = dyn_cast<Function>(global))
            part->getFunctionList().push_back(function);
        else if (auto *variable = dyn_cast<GlobalVariable>(global))
            part->insertGlobalVariable(variable);
        else
            part->insertAlias(cast<GlobalAlias>(global));
    }
    return part;
}

// Clang's own handler can describe a linker's message only while clang itself is linking.
struct LinkerMessages : DiagnosticHandler {
    clang::DiagnosticsEngine &diagnostics;
    std::string library;

    explicit LinkerMessages(clang::DiagnosticsEngine &engine) : diagnostics(engine)
    {
    }

    void report(bool isError, StringRef message)
    {
        diagnostics.Report(isError ? clang::diag::err_fe_linking_module : clang::diag::warn_fe_linking_module)
            << library << message;
    }

    bool handleDiagnostics(const DiagnosticInfo &info) override
    {
        std::string message;
        raw_string_ostream stream(message);
        DiagnosticPrinterRawOStream printer(stream);
        info.print(printer);
        report(info.getSeverity() == DS_Error, message);
        return true;
    }
};

void internalizeLinked(Module &program, const StringSet<> &linked)
{
    internalizeModule(program, [&linked](const GlobalValue &global) {
        return !global.hasName() || !linked.contains(global.getName());
    });
}

// Runs before any optimisation, which is where clang links too.
class LinkLibrariesPass : public PassInfoMixin<LinkLibrariesPass>
{
  public:
    LinkLibrariesPass(clang::CompilerInstance &instance, std::vector<Library> &toLink)
        : clang(instance), libraries(toLink)
    {
    }

    static bool isRequired()
    {
        return true;
    }

    PreservedAnalyses run(Module &program, ModuleAnalysisManager &)
    {
        LLVMContext &context = program.getContext();
        std::unique_ptr<DiagnosticHandler> clangsHandler = context.getDiagnosticHandler();
        auto handler = std::make_unique<LinkerMessages>(clang.getDiagnostics());
        LinkerMessages &messages = *handler;
        context.setDiagnosticHandler(std::move(handler));

        Linker linker(program);
        for (Library &library : libraries)
            if (!link(linker, library, program, messages))
                std::_Exit(EXIT_FAILURE); // a pass has no other way to keep the later ones from running

        context.setDiagnosticHandler(std::move(clangsHandler));
        return PreservedAnalyses::none();
    }

  private:
    bool link(Linker &linker, Library &library, const Module &program, LinkerMessages &messages)
    {
        messages.library = library.module->getModuleIdentifier();
        Expected<std::unique_ptr<Module>> part = extract(library, program);
        if (!part) {
            messages.report(true, toString(part.takeError()));
            return false;
        }
        for (Function &function : **part)
            if (!function.isIntrinsic())
                clang::CodeGen::mergeDefaultFunctionDefinitionAttributes(
                    function, clang.getCodeGenOpts(), clang.getLangOpts(), clang.getTargetOpts(), true);
        return !linker.linkInModule(std::move(*part), Linker::LinkOnlyNeeded, internalizeLinked);
    }

    clang::CompilerInstance &clang;
    std::vector<Library> &libraries;
};

} // namespace

bool DeviceLibraries::load(const std::string &path)
{
    Library library;
    bool exists = !sys::fs::status(path, library.file) && sys::fs::is_regular_file(library.file);
    if (auto old = loaded.find(path); old != loaded.end()) {
        if (exists && isSameFile(old->second.file, library.file))
            return false;
        loaded.erase(old);
    }
    if (!exists)
        return false;

    auto bitcode = MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
    if (!bitcode)
        return false;
    SaveAndRestore deferring(defersUpgrades, true);
    if (errorToBool(getOwningLazyBitcodeModule(std::move(*bitcode), sharedContext).moveInto(library.module)))
        return false;

    // The reader's table of values is reallocated for the first body that it reads. Here that happens only once.
    auto anyBody = find_if(*library.module, [](const Function &function) { return function.isMaterializable(); });
    if (anyBody != library.module->end() && errorToBool(anyBody->materialize()))
        return false;

    size_t position = 0;
    library.positions.reserve(static_cast<unsigned>(library.module->size()));
    for (const GlobalValue &global : library.module->global_values())
        library.positions[&global] = ++position;
    loaded.emplace(path, std::move(library));
    return true;
}

bool DeviceLibraries::takeOver(clang::CompilerInstance &clang)
{
    clang::CodeGenOptions &options = clang.getCodeGenOpts();
    auto &files = options.LinkBitcodeFiles;
    auto isBuiltIn = [](const auto &file) { return file.PropagateAttrs && file.Internalize; };
    auto first = find_if(files, isBuiltIn);
    if (first == files.end() || !std::all_of(first, files.end(), isBuiltIn) || options.DisableLLVMPasses ||
        options.LinkBitcodePostopt)
        return false;

    // Never freed: taking a library apart is the very cost to avoid, and this process is about to exit.
    auto *libraries = new std::vector<Library>;
    BuryPointer(libraries);
    for (const auto &file : make_range(first, files.end())) {
        load(file.Filename);
        auto entry = loaded.extract(file.Filename);
        if (!entry)
            return false;
        libraries->push_back(std::move(entry.mapped()));
    }

    files.erase(first, files.end());
    options.PassBuilderCallbacks.emplace_back([&clang, libraries](PassBuilder &builder) {
        builder.registerPipelineStartEPCallback([&clang, libraries](ModulePassManager &passes, OptimizationLevel) {
            passes.addPass(LinkLibrariesPass(clang, *libraries));
        });
    });
    return true;
}

} // namespace kiln
