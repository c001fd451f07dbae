#include "server/cli/check/BySource.h"

#include "server/features/source/SourceFiles.h"
#include "server/features/source/SourceLocations.h"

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

/// The place of the op, or else of the nearest op around it that has one.
static std::optional<protocol::SourcePlace> placeNear(const Finding &finding, const View &view,
                                                      text::Navigator &navigator,
                                                      SourceLocations &locations) {
  std::optional<protocol::SourcePlace> place = finding.source;
  if (!place)
    for (text::OpRef op = opAround(navigator, view.offset(finding.range.start)); op && !place;
         op = navigator.parent(op))
      place = locations.sourceOf(op);
  return place;
}

std::size_t leaveOutLibraries(FileReport &report, const text::Source &source) {
  const auto isOwn = [](const Finding &finding) {
    return finding.source && !isLibraryPath(finding.source->path);
  };
  // Otherwise a library may be just what the user is looking at.
  if (std::ranges::none_of(report.findings, isOwn))
    return 0;
  const ClientContext context{.uri = report.uri, .encoding = protocol::Encoding::utf8};
  const View view{source, 0, context};
  text::Navigator navigator(source);
  SourceLocations locations(view);
  return std::erase_if(report.findings, [&](const Finding &finding) {
    const auto place = placeNear(finding, view, navigator, locations);
    return finding.importance != protocol::Importance::warning && place &&
           isLibraryPath(place->path);
  });
}

void mergeBySourceLine(FileReport &report) {
  std::vector<Finding> merged;
  std::vector<std::size_t> others;
  std::map<std::tuple<std::string, std::uint32_t, std::string>, std::size_t> places;
  for (Finding &finding : report.findings) {
    std::size_t place = merged.size();
    if (finding.source) {
      finding.message = withSourceLines(finding);
      place =
          places
              .try_emplace({finding.source->path, finding.source->line, verdictOf(finding)}, place)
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
  std::ranges::stable_sort(merged, {}, [](const Finding &finding) {
    return std::tuple(!finding.source, finding.source && isLibraryPath(finding.source->path),
                      finding.source);
  });
  report.findings = std::move(merged);
}

} // namespace irlens::check
