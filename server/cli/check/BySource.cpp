#include "server/cli/check/BySource.h"

#include "server/features/source/SourceFiles.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <algorithm>

namespace irlens::check {

using protocol::Finding;

void findMovedSources(FileReport &report, const Roots &roots) {
  std::map<std::string, std::string> found;
  const auto update = [&](std::optional<protocol::SourcePlace> &place) {
    if (!place)
      return;
    const auto [known, isNew] = found.try_emplace(place->path, place->path);
    if (isNew) {
      const std::vector<std::string> paths = whereToLook(report.uri, place->path);
      const auto path = std::ranges::find_if(paths, [&](const std::string &candidate) {
        return roots.find(uriOfPath(candidate)).has_value();
      });
      if (path != paths.end())
        known->second = *path;
    }
    place->path = known->second;
  };
  for (Finding &finding : report.findings) {
    update(finding.source);
    for (protocol::Link &link : finding.links)
      update(link.source);
  }
}

/// A message gives the line of an op only where it links to that op.
static std::string lineInSource(const Finding &finding, std::uint32_t irLine) {
  for (const protocol::Link &link : finding.links)
    if (link.range.start.line + 1 == irLine && link.source)
      return std::to_string(link.source->line) +
             (link.source->path == finding.source->path
                  ? ""
                  : " of " + llvm::sys::path::filename(link.source->path).str());
  return std::to_string(irLine) + " of the IR";
}

static std::string withSourceLines(const Finding &finding) {
  constexpr llvm::StringLiteral lead = " line ";
  std::string message;
  llvm::StringRef rest = finding.message;
  for (std::size_t at = 0; (at = rest.find(lead)) != llvm::StringRef::npos;) {
    message += rest.take_front(at + lead.size());
    rest = rest.drop_front(at + lead.size());
    if (std::uint32_t line = 0; !rest.consumeInteger(10, line))
      message += lineInSource(finding, line);
  }
  return message + rest.str();
}

void mergeBySourceLine(FileReport &report) {
  std::vector<Finding> merged;
  std::vector<std::size_t> others;
  std::map<std::tuple<std::string, std::uint32_t, std::string, std::string>, std::size_t> places;
  for (Finding &finding : report.findings) {
    std::size_t place = merged.size();
    if (finding.source) {
      finding.message = withSourceLines(finding);
      // Messages that name no value, such as those on two calls, differ in what the source has.
      const bool namesValue = finding.message.find('%') != std::string::npos;
      place = places
                  .try_emplace({finding.source->path, finding.source->line, sortOf(finding),
                                namesValue ? "" : finding.message},
                               place)
                  .first->second;
    }
    if (place == merged.size()) {
      merged.push_back(std::move(finding));
      others.push_back(0);
      continue;
    }
    ++others[place];
    if (finding.importance > merged[place].importance)
      merged[place] = std::move(finding);
  }
  for (std::size_t place = 0; place < merged.size(); ++place)
    if (others[place] > 0)
      merged[place].message += " (And " + std::to_string(others[place]) + " more from this line.)";
  std::ranges::stable_sort(merged, {}, &Finding::source);
  report.findings = std::move(merged);
}

} // namespace irlens::check
