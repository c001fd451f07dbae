/// SARIF 2.1.0, with all that GitHub's code scanning requires of it.

#include "server/Version.h"
#include "server/cli/SourceText.h"
#include "server/cli/Subcommand.h"
#include "server/cli/check/BySource.h"
#include "server/cli/check/Report.h"
#include "server/features/Analysis.h"
#include "server/features/Wording.h"
#include "server/front/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/JSON.h"

#include <filesystem>
#include <iostream>
#include <set>

namespace irlens::check {
namespace {

namespace fs = std::filesystem;
using protocol::RawJson;
using protocol::Severity;

/// Code scanning rejects a run that has more.
constexpr std::size_t mostResults = 25'000;
constexpr std::string_view rootId = "SRCROOT";

/// Builds a JSON object whose shape is not worth a struct.
struct Object {
  template <typename T>
  Object &set(const std::string &key, const T &value) {
    members[key] = protocol::encode(value);
    return *this;
  }
  Object &set(const std::string &key, const Object &value) { return set(key, value.members); }
  RawJson json() const { return protocol::encode(members); }

  std::map<std::string, RawJson> members;
};

/// In a message, SARIF doubles braces. It has no escape for brackets outside a link, so a space
/// keeps `[a](b)` from being one.
Object messageOf(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '(' && escaped.ends_with(']'))
      escaped += ' ';
    else if (c == '{' || c == '}')
      escaped += c;
    escaped += c;
  }
  return Object().set("text", escaped);
}

/// What code scanning knows an alert by once its line has moved. GitHub's uploader computes the
/// same values and warns of any that differ: a polynomial hash of the 100 UTF-16 units from the
/// line's start on, blanks aside, and which occurrence of that hash the line is.
std::vector<std::string> lineFingerprints(const text::Source &source) {
  constexpr std::size_t window = 100;
  constexpr std::uint64_t base = 37;
  constexpr llvm::UTF16 endOfFile = 0xFFFF;
  std::vector<llvm::UTF16> units;
  std::vector<std::size_t> starts;
  for (std::uint32_t line = 0; line < source.lineCount(); ++line) {
    starts.push_back(units.size());
    const std::string text = source.text(source.line(line));
    llvm::SmallVector<llvm::UTF16, 256> converted;
    llvm::convertUTF8ToUTF16String(llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text),
                                   converted);
    llvm::copy_if(converted, std::back_inserter(units),
                  [](llvm::UTF16 unit) { return unit != ' ' && unit != '\t'; });
    units.push_back('\n');
  }
  units.back() = endOfFile;
  units.resize(units.size() + window);

  std::vector<std::string> fingerprints;
  std::unordered_map<std::uint64_t, std::size_t> occurrences;
  for (const std::size_t start : starts) {
    std::uint64_t hash = 0;
    for (const llvm::UTF16 unit : llvm::ArrayRef(units).slice(start, window))
      hash = (hash * base) + unit;
    fingerprints.push_back(llvm::utohexstr(hash, /*LowerCase=*/true) + ":" +
                           std::to_string(++occurrences[hash]));
  }
  return fingerprints;
}

/// `id` is a diagnostic's code, or the sort of a finding.
Object ruleOf(const std::string &id) {
  const auto [kind, code] = llvm::StringRef(id).split('.');
  const Analysis *analysis = findAnalysis(kind);
  const std::string title = analysis ? std::string(analysis->title) : "MLIR";
  const std::string_view summary =
      analysis ? analysis->summary : "What parsing and verifying the IR has to say about it.";
  return Object()
      .set("id", id)
      .set("shortDescription",
           messageOf(analysis && code.empty() ? title
                                              : title + ": " + (analysis ? code : kind).str()))
      .set("fullDescription", messageOf(summary))
      .set("help",
           messageOf(std::string(summary) + " To see it with its notes, run: irlens check --only " +
                     (analysis ? kind.str() : "errors") + " FILE"));
}

enum class Level : std::uint8_t { error, warning, note };
BOOST_DESCRIBE_ENUM(Level, error, warning, note)

Level levelOf(Severity severity) {
  if (severity == Severity::error)
    return Level::error;
  return severity == Severity::warning ? Level::warning : Level::note;
}

class SarifPrinter : public Printer {
public:
  void add(FileReport report, const text::Source &source) override {
    convertColumns(report, source);
    if (report.isBySource)
      mergeBySourceLine(report);
    sourceTexts = {};
    fingerprints.clear();
    importedUri = report.isImported ? report.uri : "";
    if (!report.isImported)
      fingerprints[report.uri] = lineFingerprints(source);
    for (const protocol::Diagnostic &diagnostic : report.diagnostics)
      addResult(diagnostic.code, levelOf(diagnostic.severity),
                {{report.uri, diagnostic.range}, diagnostic.message},
                diagnostic.relatedInformation.value_or(SarifLocations()));
    for (const protocol::Finding &finding : report.findings) {
      SarifLocations links;
      const auto locate = [&](const auto &op) {
        return report.isBySource && op.source ? inSource(*op.source)
                                              : protocol::Location{report.uri, op.range};
      };
      for (const protocol::Link &link : finding.links)
        links.push_back({locate(link), link.message});
      if (finding.source && !report.isBySource)
        links.push_back({inSource(*finding.source), "from this source line"});
      addResult(sortOf(finding),
                finding.importance == protocol::Importance::warning ? Level::warning : Level::note,
                {locate(finding), finding.message}, links);
    }
    if (report.inLibraries > 0)
      complain(report.path + ": --all adds " + counted(report.inLibraries, "result") +
               " in the code of libraries");
    functions.total += report.functions.total;
    functions.analysed += report.functions.analysed;
    for (const protocol::Undecided &undecided : report.undecided)
      addNotification(report.uri, undecided);
  }

  void finish() override {
    std::vector<RawJson> gravest;
    for (auto &[level, ofLevel] : results)
      llvm::move(ofLevel, std::back_inserter(gravest));
    if (total > mostResults) {
      gravest.resize(mostResults);
      complain("code scanning takes " + std::to_string(mostResults) + " results, so the " +
               std::to_string(total - mostResults) +
               " least severe are left out; narrow it down with --only");
    }
    const Object driver =
        Object().set("name", "irlens").set("semanticVersion", version).set("rules", rules);
    const Object invocation =
        Object().set("executionSuccessful", true).set("toolExecutionNotifications", notifications);
    const Object run =
        Object()
            .set("tool", Object().set("driver", driver))
            .set("originalUriBaseIds", Object().set(std::string(rootId), Object().set("uri", root)))
            .set("columnKind", "utf16CodeUnits")
            .set("invocations", std::vector{invocation.json()})
            .set("properties", Object().set("functions", functions))
            .set("results", gravest);
    std::cout << Object()
                     .set("$schema", "https://json.schemastore.org/sarif-2.1.0.json")
                     .set("version", "2.1.0")
                     .set("runs", std::vector{run.json()})
                     .json()
                     .text
              << '\n';
  }

private:
  using SarifLocations = std::vector<protocol::RelatedInformation>;

  /// Code scanning wants the files of a checkout by their relative paths, with no links in them,
  /// and rejects a URI of any scheme but `file`.
  Object artifactOf(const std::string &uri) const {
    const std::optional<std::string> path = pathOfUri(uri);
    if (!path)
      return Object().set("uri", "stdin");
    std::error_code error;
    const fs::path real = fs::canonical(*path, error);
    const std::string resolved = error ? uri : uriOfPath(real);
    if (!resolved.starts_with(root))
      return Object().set("uri", resolved);
    // A colon in the first segment would make that segment a URI scheme.
    const std::string relative = resolved.substr(root.size());
    return Object()
        .set("uri", (relative.find(':') < relative.find('/') ? "./" : "") + relative)
        .set("uriBaseId", rootId);
  }

  /// Compilers count columns in bytes.
  protocol::Location inSource(const protocol::SourcePlace &place) {
    protocol::Location location{uriOfPath(place.path), rangeInSource(place.line, place.column)};
    if (const text::Source *file = sourceTexts.find(place.path, place.line)) {
      location.range.start = location.range.end = file->position(
          file->offset(location.range.start, protocol::Encoding::utf8), protocol::Encoding::utf16);
      if (!fingerprints.contains(location.uri))
        fingerprints[location.uri] = lineFingerprints(*file);
    }
    return location;
  }

  Object locationOf(const protocol::Location &location) {
    const auto [artifact, isNew] = artifacts.try_emplace(location.uri);
    if (isNew)
      artifact->second = artifactOf(location.uri).json();
    const protocol::Range range = location.uri == importedUri ? protocol::Range() : location.range;
    return Object().set("physicalLocation",
                        Object()
                            .set("artifactLocation", artifact->second)
                            .set("region", Object()
                                               .set("startLine", range.start.line + 1)
                                               .set("startColumn", range.start.character + 1)
                                               .set("endLine", range.end.line + 1)
                                               .set("endColumn", range.end.character + 1)));
  }

  void addResult(const std::string &rule, Level level, const protocol::RelatedInformation &main,
                 const SarifLocations &others) {
    ++total;
    if (results[level].size() == mostResults)
      return;
    if (ruleIds.insert(rule).second)
      rules.push_back(ruleOf(rule).json());
    std::vector<RawJson> related;
    for (const auto &[location, message] : others)
      related.push_back(
          locationOf(location).set("id", related.size()).set("message", messageOf(message)).json());
    Object fingerprint;
    if (const auto lines = fingerprints.find(main.location.uri);
        lines != fingerprints.end() && main.location.range.start.line < lines->second.size())
      fingerprint.set("primaryLocationLineHash", lines->second[main.location.range.start.line]);
    results[level].push_back(Object()
                                 .set("ruleId", rule)
                                 .set("level", level)
                                 .set("message", messageOf(main.message))
                                 .set("locations", std::vector{locationOf(main.location).json()})
                                 .set("relatedLocations", related)
                                 .set("partialFingerprints", fingerprint)
                                 .json());
  }

  /// What a tool could not look at is no result in SARIF, but a notification.
  void addNotification(const std::string &uri, const protocol::Undecided &undecided) {
    Object location = locationOf({uri, undecided.range.value_or(protocol::Range())});
    if (undecided.function)
      location.set(
          "logicalLocations",
          std::vector{Object().set("name", *undecided.function).set("kind", "function").json()});
    notifications.push_back(Object()
                                .set("descriptor", Object().set("id", undecided.code))
                                .set("level", Level::warning)
                                .set("message", messageOf(undecided.message))
                                .set("locations", std::vector{location.json()})
                                .json());
  }

  /// The URI of the working folder.
  std::string root = uriOfPath(fs::current_path()) + (fs::current_path() == "/" ? "" : "/");
  std::map<std::string, RawJson> artifacts;
  /// By URI and line, for the file in hand and its sources.
  std::map<std::string, std::vector<std::string>> fingerprints;
  SourceTexts sourceTexts;
  /// The file in hand if it is LLVM IR. Its lines are not known, so results stand at its start.
  std::string importedUri;
  std::set<std::string> ruleIds;
  std::vector<RawJson> rules;
  std::map<Level, std::vector<RawJson>> results;
  std::size_t total = 0;
  std::vector<RawJson> notifications;
  protocol::FunctionCount functions;
};

} // namespace

std::unique_ptr<Printer> makeSarifPrinter() { return std::make_unique<SarifPrinter>(); }

} // namespace irlens::check
