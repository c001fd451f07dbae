/// JSON and SARIF 2.1.0. Their columns count UTF-16 code units, as the server's do by default.

#include "server/Version.h"
#include "server/cli/check/Report.h"
#include "server/front/Files.h"

#include <filesystem>
#include <iostream>
#include <set>

namespace irlens::check {
namespace {

using protocol::Importance;
using protocol::Range;
using protocol::RawJson;
using protocol::Severity;

void convertColumns(FileReport &report, const text::Source &source) {
  const auto convert = [&](Range &range) {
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
}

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

class JsonPrinter : public Printer {
public:
  void add(FileReport report, const text::Source &source) override {
    convertColumns(report, source);
    files.push_back(Object()
                        .set("path", report.path)
                        .set("diagnostics", report.diagnostics)
                        .set("findings", report.findings)
                        .json());
  }

  void finish() override { std::cout << Object().set("files", files).json().text << '\n'; }

private:
  std::vector<RawJson> files;
};

/// SARIF gives square brackets and braces a meaning in a message.
Object messageOf(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '[' || c == ']')
      escaped += '\\';
    else if (c == '{' || c == '}')
      escaped += c;
    escaped += c;
  }
  return Object().set("text", escaped);
}

/// Code scanning wants the files of a checkout by their relative paths.
std::string relativeUri(const std::string &uri) {
  const std::string here = uriOfPath(std::filesystem::current_path()) + "/";
  return uri.starts_with(here) ? uri.substr(here.size()) : uri;
}

Object locationOf(const std::string &uri, Range range) {
  return Object().set("physicalLocation",
                      Object()
                          .set("artifactLocation", Object().set("uri", relativeUri(uri)))
                          .set("region", Object()
                                             .set("startLine", range.start.line + 1)
                                             .set("startColumn", range.start.character + 1)
                                             .set("endLine", range.end.line + 1)
                                             .set("endColumn", range.end.character + 1)));
}

class SarifPrinter : public Printer {
public:
  void add(FileReport report, const text::Source &source) override {
    convertColumns(report, source);
    for (const protocol::Diagnostic &diagnostic : report.diagnostics) {
      const char *otherLevel = diagnostic.severity == Severity::warning ? "warning" : "note";
      addResult(diagnostic.code, diagnostic.severity == Severity::error ? "error" : otherLevel,
                {{report.uri, diagnostic.range}, diagnostic.message},
                diagnostic.relatedInformation.value_or(Places()));
    }
    for (const protocol::Finding &finding : report.findings) {
      Places links;
      for (const protocol::Link &link : finding.links)
        links.push_back({{report.uri, link.range}, link.message});
      addResult(sortOf(finding), finding.importance == Importance::warning ? "warning" : "note",
                {{report.uri, finding.range}, finding.message}, links);
    }
  }

  void finish() override {
    std::vector<RawJson> rules;
    rules.reserve(ruleIds.size());
    for (const std::string &id : ruleIds)
      rules.push_back(Object().set("id", id).json());
    const Object driver =
        Object().set("name", "irlens").set("version", version).set("rules", rules);
    const Object run = Object()
                           .set("tool", Object().set("driver", driver))
                           .set("columnKind", "utf16CodeUnits")
                           .set("results", results);
    std::cout << Object()
                     .set("$schema", "https://json.schemastore.org/sarif-2.1.0.json")
                     .set("version", "2.1.0")
                     .set("runs", std::vector{run.json()})
                     .json()
                     .text
              << '\n';
  }

private:
  using Places = std::vector<protocol::RelatedInformation>;

  void addResult(const std::string &rule, std::string_view level,
                 const protocol::RelatedInformation &main, const Places &others) {
    ruleIds.insert(rule);
    std::vector<RawJson> related;
    for (const auto &[location, message] : others)
      related.push_back(locationOf(location.uri, location.range)
                            .set("id", related.size())
                            .set("message", messageOf(message))
                            .json());
    results.push_back(
        Object()
            .set("ruleId", rule)
            .set("level", level)
            .set("message", messageOf(main.message))
            .set("locations",
                 std::vector{locationOf(main.location.uri, main.location.range).json()})
            .set("relatedLocations", related)
            .json());
  }

  std::set<std::string> ruleIds;
  std::vector<RawJson> results;
};

} // namespace

std::unique_ptr<Printer> makeJsonPrinter() { return std::make_unique<JsonPrinter>(); }
std::unique_ptr<Printer> makeSarifPrinter() { return std::make_unique<SarifPrinter>(); }

} // namespace irlens::check
