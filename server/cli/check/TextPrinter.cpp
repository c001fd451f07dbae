#include "server/cli/SourceText.h"
#include "server/cli/Terminal.h"
#include "server/cli/check/BySource.h"
#include "server/cli/check/Report.h"
#include "server/features/Wording.h"
#include "server/features/source/SourceFiles.h"
#include "server/front/Files.h"

#include "llvm/Support/Unicode.h"

#include <algorithm>
#include <iostream>
#include <set>

namespace irlens::check {
namespace {

using protocol::Importance;
using protocol::Range;
using protocol::Severity;

struct Style {
  std::string_view label;
  std::string_view colour;
};
constexpr Style error{"error", "1;31"};
constexpr Style warning{"warning", "1;35"};
constexpr Style remark{"remark", "1;34"};
constexpr Style info{"info", "1;36"};
constexpr Style note{"note", "1;90"};

Style styleOf(Severity severity) {
  if (severity == Severity::error)
    return error;
  return severity == Severity::warning ? warning : info;
}

Style styleOf(Importance importance) {
  if (importance == Importance::warning)
    return warning;
  return importance == Importance::remark ? remark : info;
}

std::size_t widthOf(const std::string &text) {
  const int width = llvm::sys::unicode::columnWidthUTF8(text);
  return width < 0 ? text.size() : static_cast<std::size_t>(width);
}

/// Sorts the findings of a report on the source, which keep their order.
constexpr protocol::Position afterTheIr{UINT32_MAX, 0};

/// A line around the start of a range, short enough to read, in three parts.
struct QuotedLine {
  std::string before;
  std::string marked;
  std::string after;
};

QuotedLine excerpt(const text::Source &source, Range range) {
  constexpr std::size_t maxBefore = 60;
  constexpr std::size_t maxAfter = 100;
  const text::Span line = source.line(range.start.line);
  const auto offsetOf = [&](std::size_t column) {
    return source.offset({range.start.line, static_cast<std::uint32_t>(column)},
                         protocol::Encoding::utf8);
  };
  const auto whole = [&](text::Offset at) {
    while (at > line.begin && at < line.end && (source.text({at, at + 1})[0] & 0xC0) == 0x80)
      --at;
    return at;
  };
  const text::Offset begin = offsetOf(range.start.character);
  const text::Offset from = whole(begin - std::min(begin - line.begin, maxBefore));
  const text::Offset to = whole(std::min(line.end, begin + maxAfter));
  const text::Offset end =
      std::min(to, range.end.line == range.start.line ? offsetOf(range.end.character) : to);
  return {(from > line.begin ? "..." : "") + printable(source.text({from, begin})),
          printable(source.text({begin, end})),
          printable(source.text({end, to})) + (to < line.end ? "..." : "")};
}

class TextPrinter : public Printer {
public:
  explicit TextPrinter(std::size_t limit) : limit(limit) {}

  void add(FileReport report, const text::Source &source) override {
    ++files;
    lackDetails |= report.lacksDetails;
    inLibraries += report.inLibraries;
    if (report.compiler)
      compilers.insert(*report.compiler);
    sourceTexts = {};
    const std::string notes = notesOnSources(report);
    if (report.isBySource)
      mergeBySourceLine(report);
    report.path = documentName(report.path, report.isImported);
    std::vector<std::pair<protocol::Position, std::string>> entries;
    for (const protocol::Diagnostic &diagnostic : report.diagnostics) {
      errors += diagnostic.severity == Severity::error ? 1 : 0;
      warnings += diagnostic.severity == Severity::warning ? 1 : 0;
      entries.emplace_back(diagnostic.range.start, render(report, source, diagnostic));
    }
    const bool hasSources = !report.findings.empty() && report.findings.front().source;
    std::map<std::string, std::size_t> inFile;
    for (const protocol::Finding &finding : report.findings) {
      warnings += finding.importance == Importance::warning ? 1 : 0;
      ++sorts[sortOf(finding)];
      if (++inFile[sortOf(finding)] > limit)
        ++hidden;
      else
        entries.emplace_back(report.isBySource && hasSources ? afterTheIr : finding.range.start,
                             render(report, source, finding));
    }
    std::ranges::stable_sort(entries, {}, [](const auto &entry) { return entry.first; });
    for (const auto &[position, text] : entries)
      std::cout << text << '\n';
    listUndecided(report);
    std::cout << notes;
    std::cout.flush();
  }

  void finish() override {
    if (files == 0)
      return;
    std::size_t findings = 0;
    std::string table;
    for (const auto &[sort, count] : sorts) {
      findings += count;
      table += padded(std::to_string(count), 8) + "  " + sort + "\n";
    }
    for (const auto &[code, count] : gaps)
      table += padded(std::to_string(count), 8) + "  not analysed: " + code + "\n";
    std::cout << paint("1", counted(errors, "error") + ", " + counted(warnings, "warning") +
                                " and " + counted(findings, "finding") + " in " +
                                counted(files, "file") + shortfall())
              << '\n'
              << table;
    for (const std::string &compiler : compilers)
      std::cout << "Read with " << printable(compiler) << ".\n";
    if (gaps.contains("unknownDialect"))
      std::cout << "To analyse other dialects, see --python, --opt-tool, --load-dialect-plugin and "
                   "--irdl-file.\n";
    if (hidden > 0)
      std::cout << counted(hidden, "finding") << " not shown, past the first " << limit
                << " of a sort in a file.\n";
    if (hidden > 0)
      std::cout << "Narrow it down with --function or --only, or show everything with --all.\n";
    if (inLibraries > 0)
      std::cout << "--all adds " << counted(inLibraries, "finding")
                << " in the code of libraries.\n";
    if (lackDetails)
      std::cout << "For details, such as each next access, add --only KIND or --all.\n";
  }

private:
  static std::string notesOnSources(const FileReport &report) {
    std::set<std::string> paths;
    for (const protocol::Finding &finding : report.findings)
      if (finding.source)
        paths.insert(finding.source->path);
    std::string notes;
    for (const std::string &path : paths)
      notes += noteIfNewer(path, report.path);
    if (report.isBySource && paths.empty() && !report.findings.empty())
      notes = printable(report.path) + ": no finding has a source location. " +
              std::string(locationAdvice) + "\n";
    return notes;
  }

  void listUndecided(const FileReport &report) {
    functions.total += report.functions.total;
    functions.analysed += report.functions.analysed;
    std::size_t listed = 0;
    for (const protocol::Undecided &undecided : report.undecided) {
      ++gaps[undecided.code];
      if (listed++ < limit)
        std::cout << headline(report.path, undecided.range.value_or(Range()).start, note,
                              undecided.message + " [" + undecided.code + "]");
    }
    if (listed > limit)
      std::cout << printable(report.path) << ": --all lists "
                << counted(listed - limit, "more function") << " without an answer\n";
    if (listed > 0)
      std::cout << '\n';
  }

  /// The end of the summary, which says what was not analysed, so that the count of findings does
  /// not mislead.
  std::string shortfall() const {
    const std::size_t missing = functions.total - functions.analysed;
    if (missing == 0)
      return gaps.empty() ? "" : ", but code outside functions was not analysed";
    return ", but " + std::to_string(missing) + " of " + counted(functions.total, "function") +
           (missing == 1 ? " was" : " were") + " not analysed";
  }

  static std::string padded(const std::string &text, std::size_t width) {
    return std::string(width - std::min(width, text.size()), ' ') + text;
  }

  std::string paint(std::string_view colour, std::string_view text) const {
    return hasColour ? "\033[" + std::string(colour) + "m" + std::string(text) + "\033[0m"
                     : std::string(text);
  }

  std::string headline(const std::string &path, protocol::Position at, Style style,
                       const std::string &message) const {
    return paint("1", placeOf(path, at)) + paint(style.colour, std::string(style.label) + ": ") +
           printable(message) + "\n";
  }

  std::string quote(const text::Source &source, Range range, bool underlines) const {
    const QuotedLine line = excerpt(source, range);
    const std::string number = padded(std::to_string(range.start.line + 1), 5);
    std::string out = number + " | " + line.before + line.marked + line.after + "\n";
    if (underlines)
      out += std::string(number.size(), ' ') + " | " + std::string(widthOf(line.before), ' ') +
             paint("1;32",
                   "^" + std::string(std::max<std::size_t>(widthOf(line.marked), 1) - 1, '~')) +
             "\n";
    return out;
  }

  std::string render(const FileReport &report, const text::Source &source,
                     const protocol::Diagnostic &diagnostic) const {
    std::string out = headline(report.path, diagnostic.range.start, styleOf(diagnostic.severity),
                               diagnostic.message) +
                      quote(source, diagnostic.range, /*underlines=*/true);
    if (!diagnostic.relatedInformation)
      return out;
    for (const auto &[location, message] : *diagnostic.relatedInformation) {
      const bool isHere = location.uri == report.uri;
      out += headline(isHere ? report.path : pathOfUri(location.uri).value_or(location.uri),
                      location.range.start, note, message);
      if (isHere && location.range != diagnostic.range)
        out += quote(source, location.range, /*underlines=*/false);
    }
    return out;
  }

  std::string inSource(const protocol::SourcePlace &place, Style style, const std::string &message,
                       bool underlines) {
    const Range range = rangeInSource(place.line, place.column);
    const text::Source *file = sourceTexts.find(place.path, place.line);
    return headline(shortPath(place.path), range.start, style, message) +
           (file ? quote(*file, range, underlines && place.column != 0) : "");
  }

  std::string render(const FileReport &report, const text::Source &source,
                     const protocol::Finding &finding) {
    constexpr std::size_t fewLinks = 5;
    const std::size_t maxLinks = limit == SIZE_MAX ? limit : fewLinks;
    // Most ops have a detail, so those take as few lines as they can.
    const bool isDetail = finding.importance == Importance::detail;
    const bool isInSource = report.isBySource && finding.source;
    const Style style = styleOf(finding.importance);
    const std::string message = finding.message + " [" + sortOf(finding) + "]";
    std::string out = isInSource ? inSource(*finding.source, style, message, !isDetail)
                                 : headline(report.path, finding.range.start, style, message) +
                                       quote(source, finding.range, /*underlines=*/!isDetail);
    if (finding.source && !isInSource)
      out += inSource(*finding.source, note, "from this source line", /*underlines=*/false);
    for (std::size_t index = 0; index < std::min(finding.links.size(), maxLinks); ++index) {
      const protocol::Link &link = finding.links[index];
      if (isDetail && finding.message.find(link.message) != std::string::npos)
        continue;
      if (isInSource && link.source) {
        const bool isShown = isDetail || (link.source->line == finding.source->line &&
                                          link.source->path == finding.source->path);
        out += isShown ? headline(shortPath(link.source->path),
                                  rangeInSource(link.source->line, link.source->column).start, note,
                                  link.message)
                       : inSource(*link.source, note, link.message, /*underlines=*/false);
        continue;
      }
      out += headline(report.path, link.range.start, note, link.message);
      if (!isDetail)
        out += quote(source, link.range, /*underlines=*/false);
    }
    if (finding.links.size() > maxLinks)
      out += headline(report.path, finding.range.start, note,
                      "--all shows " + counted(finding.links.size() - maxLinks, "more note"));
    return out;
  }

  std::size_t limit;
  /// Of the file in hand.
  SourceTexts sourceTexts;
  bool hasColour = wantsColour();
  std::size_t files = 0;
  std::size_t errors = 0;
  std::size_t warnings = 0;
  std::size_t hidden = 0;
  std::size_t inLibraries = 0;
  bool lackDetails = false;
  std::map<std::string, std::size_t> sorts;
  std::set<std::string> compilers;
  protocol::FunctionCount functions;
  /// How many functions have no answer, by reason code.
  std::map<std::string, std::size_t> gaps;
};

} // namespace

std::unique_ptr<Printer> makeTextPrinter(std::size_t limit) {
  return std::make_unique<TextPrinter>(limit);
}

} // namespace irlens::check
