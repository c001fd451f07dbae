#pragma once

#include "server/diff/OpTable.h"
#include "server/log/Dumps.h"

namespace irlens::logs {

/// What a dump shows of one symbol or module: all of a function, or a module without its symbols.
struct Part {
  /// Without `@`. Empty for a module that has none.
  std::string name;
  /// As written.
  std::string_view op;
  /// The part around it, which is an earlier one.
  Index parent = none;
  Index dump = 0;
  std::uint32_t line = 0;
  std::uint32_t lastLine = 0;
  std::vector<text::Span> code;
  /// The symbols inside it are parts of their own.
  bool isModule = false;
  bool isGeneric = false;
};

/// What the first line of a dump says of its first part.
Part headOf(const Dumps &dumps, Index dump);
/// In text order. None for a dump that is cut short.
std::vector<Part> partsOf(const Dumps &dumps, Index dump);

/// Adds a part to a table of the log's text, as one chunk.
void addPart(diff::OpTable &table, const Part &part,
             std::shared_ptr<const diff::AliasDefinitions> aliases);

} // namespace irlens::logs
