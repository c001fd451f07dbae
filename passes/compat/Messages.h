/// Every message of MLIR that irlens tells by its words. tests/compat provokes each one.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace irlens::compat {

/// A comment names the parts of the message that `partsOf` gives.
enum class Message : std::uint8_t {
  // Names that MLIR does not know.
  unknownDialect,  // dialect
  unknownCustomOp, // op
  unknownGenericOp,
  unknownTransformType, // mnemonic
  unknownLlvmType,

  // The parser.
  fromCustomParser, // op
  structRedefined,
  badPointerParameter,
  unexpectedDimLevelType,
  unexpectedLvlTypes,
  expectedTo,
  expectedFrom,
  expectedComma,
  expectedArrow,
  expectedOutputShape,
  expectedString,
  wrongKindOfType,
  wrongLinalgArity,
  needsFloats,
  aboutLaterText,

  // The parser asks a type or an attribute for an interface.
  badMemrefElement,
  wrongKindForOpenDialect,
  parameterLacksInterface,
  badMemorySpace,
  badVectorElement,
  badGpuTarget,
  badDeviceSpec,
  severalMemorySpaces,
  memorySpaceNotLast,
  expectedElements,
  expectedLocation,
  badPoison,

  // The verifier.
  wrongParent,
  wrongOperandCount,
  outputNotShaped,
  badDimension,
  missingValues,
  missingClampBound,
  needsOneOperand,
  narrowLayoutEntry,
  namesAttribute, // attribute
  namesType,      // type

  // The verifier asks an op, an attribute or a type for an interface.
  childLacksInterface,
  attributeLacksInterface,
  initialValueNotElements,
  layoutOfBuiltinType,
  typeLacksInterface,

  // An opt tool.
  unregisteredDialect,
  unknownPass,
  unannounced, // the error's own words
  notProduced,
  currentOperation,
  withinSplit,    // file, line of the marker
  passRestricted, // op
  last = passRestricted
};

/// Whether `text` holds the message.
bool says(std::string_view text, Message message);
/// Empty if `text` does not hold the message.
std::vector<std::string_view> partsOf(std::string_view text, Message message);
/// The first of these parts, or an empty string.
std::string_view subjectOf(std::string_view text, Message message);

/// A POSIX expression. The test provokes each of its outermost alternatives.
std::string_view patternOf(Message message);

} // namespace irlens::compat
