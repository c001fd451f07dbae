#include "server/features/Features.h"
#include "server/features/format/Formatter.h"

namespace irlens {
namespace {

/// The client's tab size is not read: MLIR prints two spaces.
std::vector<protocol::TextEdit> formatLines(const View &view, const protocol::QueryParams &params) {
  std::vector<protocol::TextEdit> edits;
  for (const auto &[span, spaces] : format::formatText(view.source.text()).changes) {
    const protocol::Range range = view.range(span);
    // A selection that ends at the start of a line leaves that line out.
    if (!params.range || range.start.line == params.range->start.line ||
        (range.start.line > params.range->start.line &&
         protocol::Position{range.start.line, 0} < params.range->end))
      edits.push_back({range, std::string(spaces, ' ')});
  }
  return edits;
}

} // namespace

void addFormatting(MethodTable &methods) {
  methods.add("textDocument/formatting", formatLines);
  methods.add("textDocument/rangeFormatting", formatLines);
  methods.offer("documentFormattingProvider", "true");
  methods.offer("documentRangeFormattingProvider", "true");
}

} // namespace irlens
