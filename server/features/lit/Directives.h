/// The CHECK lines of a test, and the variables in them, read without running anything.
#pragma once

#include "server/features/lit/Script.h"

namespace irlens::lit {

/// The arguments of one FileCheck.
struct CheckOptions {
  explicit CheckOptions(const Invocation &stage);

  /// Empty where the default holds.
  std::vector<std::string> prefixes;
  std::vector<std::string> commentPrefixes;
  /// Such as `NAME=value`.
  std::vector<std::string> defines;
  std::vector<std::string> implicitNots;
  std::optional<std::string> inputFile;
  /// The flags without a value that are on, such as `match-full-lines`.
  std::vector<std::string> switches;
  /// Why irlens cannot run it, if it cannot.
  std::optional<std::string> obstacle;

  bool has(llvm::StringRef name) const;
  std::vector<std::string> activePrefixes() const;
};

/// Those of each FileCheck that reads its checks from the test itself.
std::vector<CheckOptions> checksOf(const Script &script);

struct Directive {
  /// From the prefix to the end of the line.
  LineSpan place;
  std::string prefix;
  /// Such as `-NEXT`, or empty.
  std::string suffix;
  bool isLiteral = false;
  /// Points into the lines, at `patternColumn`.
  llvm::StringRef pattern;
  std::uint32_t patternColumn = 0;

  bool isLabel() const { return suffix == "-LABEL"; }
};

/// In text order.
std::vector<Directive> directivesOf(const Lines &lines, const std::vector<CheckOptions> &checks);

/// Where a directive names the symbol, with any quotes but without the `@`. A label may leave that
/// out.
std::vector<LineSpan> mentionsOf(const Directive &directive, llvm::StringRef symbol);
/// The function of `chunk` whose head the directive matches, by its name.
const FunctionLines *functionOpenedBy(const Directive &directive, const ChunkLines &chunk);

} // namespace irlens::lit
