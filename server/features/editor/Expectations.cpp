#include "server/features/editor/Expectations.h"

#include "server/features/errors/Clarifier.h"
#include "server/ir/Problem.h"

#include "llvm/ADT/StringRef.h"

namespace irlens {

/// Enough of a line to see its indent and whether it is an announcement.
static std::string startOf(const text::Source &source, std::uint32_t number) {
  const text::Span line = source.line(number);
  return source.text({line.begin, std::min(line.end, line.begin + 256)});
}

static bool countsLinesDown(llvm::StringRef line) {
  return line.ltrim().starts_with("//") && line.split("expected-").second.contains("@+");
}

static std::string lineEnd(const text::Source &source) {
  return source.lineCount() > 1 ? source.text({source.line(0).end, source.line(1).begin}) : "\n";
}

static bool isFromMlir(const protocol::ClientDiagnostic &diagnostic) {
  const auto kind = protocol::decodeText<ir::Problem::Kind>(
      diagnostic.code.value_or(protocol::encode(ir::Problem::Kind::parse)).text);
  return diagnostic.source == protocol::Diagnostic().source && kind &&
         (*kind == ir::Problem::Kind::parse || *kind == ir::Problem::Kind::verify);
}

std::vector<protocol::TextEdit> announceDiagnostic(const View &view,
                                                   const protocol::ClientDiagnostic &diagnostic) {
  const protocol::Severity severity = diagnostic.severity.value_or(protocol::Severity::error);
  if (severity > protocol::Severity::warning || !isFromMlir(diagnostic))
    return {};
  std::map<std::uint32_t, std::string> insertions;
  const auto announce = [&](const char *level, protocol::Position place, llvm::StringRef message) {
    std::uint32_t line = std::min(place.line, view.source.lineCount() - 1);
    const std::string code = startOf(view.source, line);
    // A comment that says `@+1` must stay next to its line.
    while (line > 0 && countsLinesDown(startOf(view.source, line - 1)))
      --line;
    insertions[line]
        .append(code, 0, code.find_first_not_of(" \t"))
        .append("// expected-")
        .append(level)
        .append(" @below {{")
        .append(errors::wordsOfMlir(message))
        .append("}}" + lineEnd(view.source));
  };
  announce(severity == protocol::Severity::error ? "error" : "warning", diagnostic.range.start,
           diagnostic.message);
  if (diagnostic.relatedInformation)
    for (const protocol::RelatedInformation &note : *diagnostic.relatedInformation)
      if (note.location.uri == view.client.uri)
        announce("note", note.location.range.start, note.message);

  std::vector<protocol::TextEdit> edits;
  edits.reserve(insertions.size());
  for (auto &[line, comments] : insertions)
    edits.push_back({{{line, 0}, {line, 0}}, std::move(comments)});
  return edits;
}

} // namespace irlens
