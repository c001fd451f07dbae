#include "passes/compat/Messages.h"

#include "passes/compat/Version.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Regex.h"

#include <array>

namespace irlens::compat {
namespace {

struct Wording {
  Message message;
  std::string_view pattern;
  /// The first version that says it so. A later row for the same message replaces an earlier one.
  int since = 20;
};

using enum Message;

constexpr auto wordings = std::to_array<Wording>({
    {unknownDialect, "^Dialect `([^']*)' not found for custom op"},
    {unknownCustomOp, "custom op '([^']*)' is unknown"},
    {unknownGenericOp, "^unregistered operation"},
    {unknownTransformType, "^unknown type mnemonic: (.*)"},
    {unknownLlvmType, "unknown LLVM type"},

    {fromCustomParser, "^custom op '([^']*)'"},
    {structRedefined, "identified type already used|redeclaring defined struct"},
    {badPointerParameter, "expected integer value|LLVMPointerType"},
    {unexpectedDimLevelType, "key: dimLevelType"},
    {unexpectedLvlTypes, "key: lvlTypes"},
    {expectedTo, "expected 'to'"},
    {expectedFrom, "expected 'from'"},
    {expectedComma, "expected ','"},
    {expectedArrow, "expected '->'"},
    {expectedOutputShape, "'output_shape'"},
    {expectedString, "expected string token", 21},
    {wrongKindOfType, "invalid kind of type"},
    {wrongLinalgArity, "ods-gen generated region expects"},
    {needsFloats, "must be floating-point-like"},
    {needsFloats, "unsupported non numeric type", 21},
    {aboutLaterText, "in pretty dialect name|reference to an undefined block"},

    {badMemrefElement, "invalid memref element type"},
    {wrongKindForOpenDialect, "^custom op '(acc|bufferization|omp|ptr|transform|ub|xegpu)\\..* "
                              "invalid kind of (type|attribute) specified$"},
    {parameterLacksInterface, "which is to be a .*Interface", 21},
    {badMemorySpace, "unsupported memory space"},
    {badVectorElement, "VectorElementTypeInterface", 21},
    {badGpuTarget, "must implement"},
    {badDeviceSpec, "DLTI device spec"},
    {severalMemorySpaces, "multiple memory spaces"},
    {memorySpaceNotLast, "memory space to be last"},
    {expectedElements, "unit or elements attribute"},
    {expectedLocation, "expected location attribute"},
    {badPoison, "for op ub.poison: Invalid attribute"},

    {wrongParent, "expects parent op"},
    {wrongOperandCount, "operands"},
    {outputNotShaped, "variadic of shaped"},
    {badDimension, "'dimension'"},
    {missingValues, "'values'", 21},
    {missingClampBound, "'(min|max)_val'", 21},
    {needsOneOperand, "requires a single operand"},
    {narrowLayoutEntry, "expected i64 parameters"},
    {namesAttribute, " attribute '([^']*)'"},
    {namesType, "but got[: ']*(.*)"},

    {childLacksInterface, "children ops to implement|child op to implement"},
    {attributeLacksInterface, "failed to satisfy constraint: .*instance|failed to satisfy "
                              "constraint: .*Trait|failed to satisfy constraint: Device Mapping|"
                              "failed to satisfy constraint: .*GPU target attributes|"
                              "failed to satisfy constraint: constant vector/tensor"},
    {initialValueNotElements, "or elements attribute"},
    {layoutOfBuiltinType, "data layout for a built-in type"},
    {typeLacksInterface, "Interface|Type instance|pointer or mappable|pointer-like|"
                         "OpenMP-compatible|must be .*any transform|must be .*transform any|"
                         "must be .*transform operation"},

    {unregisteredDialect, "unregistered dialect"},
    {unknownPass, "does not refer to a registered pass"},
    {unannounced, "^unexpected error: (.*)"},
    {notProduced, "^expected .* was not produced$"},
    {currentOperation, "^see current operation"},
    {withinSplit, "^within split at (.*):([0-9]+) offset $"},
    {passRestricted, "restricted to '([^']*)'"},
});

/// Invalid, so that it matches nothing, if this version has no such message.
const llvm::Regex &regexOf(Message message) {
  static const auto all = [] {
    std::array<llvm::Regex, static_cast<std::size_t>(last) + 1> compiled;
    for (auto [index, regex] : llvm::enumerate(compiled))
      if (const std::string_view pattern = patternOf(static_cast<Message>(index)); !pattern.empty())
        regex = llvm::Regex(pattern);
    return compiled;
  }();
  return all[static_cast<std::size_t>(message)];
}

} // namespace

std::string_view patternOf(Message message) {
  for (const Wording &wording : llvm::reverse(wordings))
    if (wording.message == message && wording.since <= mlirVersion)
      return wording.pattern;
  return {};
}

bool says(std::string_view text, Message message) { return regexOf(message).match(text); }

std::vector<std::string_view> partsOf(std::string_view text, Message message) {
  llvm::SmallVector<llvm::StringRef> groups;
  if (!regexOf(message).match(text, &groups))
    return {};
  return {groups.begin() + 1, groups.end()};
}

std::string_view subjectOf(std::string_view text, Message message) {
  const std::vector<std::string_view> parts = partsOf(text, message);
  return parts.empty() ? std::string_view() : parts.front();
}

} // namespace irlens::compat
