#pragma once

#include "protocol/Findings.h"
#include "server/text/Source.h"

#include <memory>

namespace irlens::check {

/// What there is to say about one file. Columns count bytes.
struct FileReport {
  /// As the user spelled it.
  std::string path;
  std::string uri;
  std::vector<protocol::Diagnostic> diagnostics;
  std::vector<protocol::Finding> findings;
  /// Of the functions that were asked about.
  protocol::FunctionCount functions;
  std::vector<protocol::Undecided> undecided;
  /// Findings of `detail` importance were not asked for.
  bool lacksDetails = false;
  /// The user's compiler, if that has read some of the file.
  std::optional<std::string> compiler;
  /// The file is LLVM IR, so the lines here are not its own.
  bool isImported = false;
  /// Findings that have a source are to be shown there, and not in the IR.
  bool isBySource = false;
  /// How many findings were left out for being in libraries.
  std::size_t inLibraries = 0;

  void add(protocol::FindingsResult result);
};

/// Prints reports on standard output, in one of the formats.
class Printer {
public:
  virtual ~Printer() = default;
  virtual void add(FileReport report, const text::Source &source) = 0;
  virtual void finish() = 0;
};

/// Shows at most `limit` findings of each sort for a file, and counts the rest. Only with
/// `SIZE_MAX` does it show all of their notes.
std::unique_ptr<Printer> makeTextPrinter(std::size_t limit);
std::unique_ptr<Printer> makeJsonPrinter();
std::unique_ptr<Printer> makeSarifPrinter();

/// Makes the report's columns count UTF-16 code units, as JSON and SARIF do.
void convertColumns(FileReport &report, const text::Source &source);
void convertColumns(protocol::Undecided &undecided, const text::Source &source);
protocol::Position inUtf16(const text::Source &source, protocol::Position position);

/// Such as `cse.duplicate`.
template <typename Finding>
std::string sortOf(const Finding &finding) {
  return finding.code == finding.kind ? finding.kind : finding.kind + "." + finding.code;
}

} // namespace irlens::check
