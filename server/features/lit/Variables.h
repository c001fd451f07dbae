/// Navigation on the `[[NAME]]` of CHECK lines, from the text alone.
#pragma once

#include "protocol/Diagnostics.h"
#include "server/text/View.h"

namespace irlens::lit {

struct Occurrence {
  /// Of the name, with its `$` if it has one.
  text::Span span;
  bool isDefinition = false;
};

/// All that stand for the same variable as the name at `offset`, in text order. Empty if no such
/// name is there.
std::vector<Occurrence> variableAt(const text::Source &source, text::Offset offset);
/// There must be a variable at `offset`.
protocol::Expected<std::vector<protocol::TextEdit>>
renameVariable(const View &view, text::Offset offset, std::string_view newName);
/// The edits to CHECK lines that go with renaming the symbol that is defined at `offset`. The
/// names are without `@`.
std::vector<protocol::TextEdit> renameInChecks(const View &view, text::Offset offset,
                                               std::string_view name, std::string_view newName);
/// A warning for each use that no line before it defines.
std::vector<protocol::Diagnostic> undefinedVariables(const View &view);

} // namespace irlens::lit
