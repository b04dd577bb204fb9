#include "compiler/worker/shortcuts.hpp"

#include <llvm/Bitstream/BitstreamReader.h>
#include <llvm/IR/Function.h>

// Declares LLVM's function as real_NAME, and begins the one that replaces it. The build finds the symbols in this file.
#define WRAP(symbol, Result, name, ...)                                                                                \
    Result real_##name(__VA_ARGS__) asm("__real_" symbol);                                                             \
    Result name(__VA_ARGS__) asm("__wrap_" symbol);                                                                    \
    Result name(__VA_ARGS__)

namespace kiln
{

using namespace llvm;

bool defersUpgrades, ignoresLlvmOptions;

// Each of a library's 13,000 declarations is some twenty numbers, in pieces of five bits and one that says "more".
WRAP("_ZN4llvm15BitstreamCursor10readRecordEjRNS_15SmallVectorImplImEEPNS_9StringRefE", Expected<unsigned>, readRecord,
     BitstreamCursor &cursor, unsigned abbreviation, SmallVectorImpl<uint64_t> &values, StringRef *blob)
{
    if (abbreviation != bitc::UNABBREV_RECORD)
        return real_readRecord(cursor, abbreviation, values, blob);

    ArrayRef<uint8_t> bytes = cursor.getBitcodeBytes();
    uint64_t bit = cursor.GetCurrentBitNo();
    bool isSound = true;
    auto readNumber = [&] {
        uint64_t number = 0;
        for (unsigned shift = 0; shift < 64 && bit / 8 + 2 <= bytes.size(); shift += 5) {
            uint64_t piece = support::endian::read16le(&bytes[bit / 8]) >> bit % 8;
            bit += 6;
            number |= (piece & 31) << shift;
            if (!(piece & 32))
                return number;
        }
        isSound = false;
        return number;
    };

    size_t before = values.size();
    uint64_t code = readNumber();
    for (uint64_t left = readNumber(); isSound && left > 0; left--)
        values.push_back(readNumber());
    if (!isSound) {
        values.truncate(before);
        return real_readRecord(cursor, abbreviation, values, blob);
    }
    cantFail(cursor.JumpToBit(bit));
    return static_cast<unsigned>(code);
}

// The reader does this to a function again once it has its body.
WRAP("_ZN4llvm25UpgradeFunctionAttributesERNS_8FunctionE", void, upgradeAttributes, Function &function)
{
    if (!defersUpgrades || !function.isMaterializable())
        real_upgradeAttributes(function);
}

// LLVM would look the name up, only to see whether it begins with "llvm.".
WRAP("_ZN4llvm24UpgradeIntrinsicFunctionEPNS_8FunctionERS1_b", bool, upgradeIntrinsic, Function *function,
     Function *&replacement, bool upgradesDebugInfo)
{
    replacement = nullptr;
    return function->isIntrinsic() && real_upgradeIntrinsic(function, replacement, upgradesDebugInfo);
}

WRAP("_ZN4llvm2cl25ResetAllOptionOccurrencesEv", void, resetOptions, void)
{
    if (!ignoresLlvmOptions)
        real_resetOptions();
}

WRAP("_ZN4llvm2cl23ParseCommandLineOptionsEiPKPKcNS_9StringRefEPNS_11raw_ostreamES2_b", bool, parseOptions, int count,
     const char *const *words, StringRef overview, raw_ostream *errors, const char *variable, bool needsTwoDashes)
{
    return ignoresLlvmOptions || real_parseOptions(count, words, overview, errors, variable, needsTwoDashes);
}

} // namespace kiln
