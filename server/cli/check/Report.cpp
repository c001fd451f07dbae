#include "server/cli/check/Report.h"

namespace irlens::check {

void convertColumns(FileReport &report, const text::Source &source) {
  const auto convert = [&](protocol::Range &range) {
    for (protocol::Position *position : {&range.start, &range.end})
      *position = source.position(source.line(position->line).begin + position->character,
                                  protocol::Encoding::utf16);
  };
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
    for (std::optional<protocol::Range> *range : {&undecided.range, &undecided.cause})
      if (*range)
        convert(**range);
}

} // namespace irlens::check
