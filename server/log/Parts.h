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
void addPart(diff::OpTable &table, const Part &part, std::shared_ptr<const diff::Aliases> aliases);

/// All that a timeline needs of a part.
struct Summary {
  diff::Fingerprint fingerprint;
  /// Of its first op alone, such as a function's signature.
  diff::Hash head = 0;
  /// Of the symbols that its calls name; 0 if there are none.
  diff::Hash callees = 0;
  protocol::OpCounts ops;
};

/// Null stands for a symbol that is gone.
bool isSame(const Summary *first, const Summary *second);

/// Most dumps repeat the one before, so each distinct text is read once.
class Summaries {
public:
  explicit Summaries(const Dumps &dumps) : dumps(dumps) {}
  /// Lasts as long as this does.
  const Summary &of(const Part &part);

private:
  const Dumps &dumps;
  std::unordered_map<diff::Hash, const Summary *> byText;
  std::unordered_map<diff::Hash, Summary> byFingerprint;
  Index lastDump = none;
  std::shared_ptr<const diff::Aliases> lastAliases;
};

} // namespace irlens::logs
