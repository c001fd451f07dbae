#include "server/cli/check/Report.h"

#include <algorithm>

namespace irlens::check {

void FileReport::add(protocol::FindingsResult result) {
  std::ranges::move(result.findings, std::back_inserter(findings));
  std::ranges::move(result.undecided, std::back_inserter(undecided));
  functions.total += result.functions.total;
  functions.analysed += result.functions.analysed;
}

protocol::Position inUtf16(const text::Source &source, protocol::Position position) {
  return source.position(source.line(position.line).begin + position.character,
                         protocol::Encoding::utf16);
}

static void convertColumns(protocol::Range &range, const text::Source &source) {
  range = {inUtf16(source, range.start), inUtf16(source, range.end)};
}

void convertColumns(protocol::Undecided &undecided, const text::Source &source) {
  for (std::optional<protocol::Range> *range : {&undecided.range, &undecided.cause})
    if (*range)
      convertColumns(**range, source);
}

void convertColumns(FileReport &report, const text::Source &source) {
  const auto convert = [&](protocol::Range &range) { convertColumns(range, source); };
  for (protocol::Diagnostic &diagnostic : report.diagnostics) {
    convert(diagnostic.range);
    if (diagnostic.relatedInformation)
      for (protocol::RelatedInformation &related : *diagnostic.relatedInformation)
        if (related.location.uri == report.uri)
          convert(related.location.range);
  }
  for (protocol::Finding &finding : report.findings) {
    convert(finding.range);
    for (protocol::Link &link : finding.links)
      convert(link.range);
  }
  for (protocol::Undecided &undecided : report.undecided)
    convertColumns(undecided, source);
}

} // namespace irlens::check
