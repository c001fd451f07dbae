#pragma once

#include "server/cli/Client.h"
#include "server/cli/check/Functions.h"
#include "server/cli/check/Report.h"
#include "server/text/Edit.h"

namespace irlens::check {

/// What to look for.
struct CheckScope {
  /// Empty for errors alone.
  std::vector<std::string> kinds;
  /// Empty for the whole file.
  std::vector<std::string> functions;
  /// Details are wanted for files of at most this many lines.
  std::uint32_t maxDetailedLines = 0;
  /// Report on the lines of the source.
  bool bySource = false;
  /// A report on the source leaves out its libraries.
  bool skipsLibraries = false;
  /// Details are wanted for `functions`, whatever the size of the file.
  bool detailsFunctions = false;
  /// Apply the safe fixes first, and report on the result.
  bool fixes = false;
};

/// Gathers the report of one file.
class FileCheck {
public:
  FileCheck(Client &client, const CheckScope &scope, std::string path)
      : report{std::move(path)}, client(client), scope(scope) {}

  /// `onChange` is called from the client's loop, last when `isDone`.
  void start(std::function<void()> onChange);
  bool isDone() const { return pending == 0; }

  FileReport report;
  /// Why there is no report, in one line.
  std::optional<std::string> refusal;
  /// Set if the text is not MLIR.
  std::optional<std::string> complaint;
  /// Why the report is incomplete, a line for each cause of a request that failed.
  std::vector<std::string> failures;
  /// For each of the scope's functions.
  std::map<std::string, FunctionMatch> functionMatches;
  /// How many ops the fixes have removed or moved.
  std::size_t fixed = 0;
  double progress = 0;

private:
  void fix();
  void applyFixes(std::vector<text::Edit> edits);
  void ask();
  void askAboutLog(protocol::FindingsParams params);
  void askFindings(const protocol::FindingsParams &params);
  void giveUp(const std::optional<protocol::Range> &range, const std::string &why);
  std::vector<protocol::Range> functionRanges();
  void onDiagnostics(std::vector<protocol::Diagnostic> diagnostics,
                     const std::vector<protocol::Range> &ranges);
  template <typename Result, typename Params, typename Take>
  void request(const std::string &method, const Params &params, Take take,
               std::function<void(const std::string &)> onFailure = nullptr);

  Client &client;
  const CheckScope &scope;
  std::function<void()> changed;
  std::size_t pending = 1;
  /// The text that was read, once a fix has changed it.
  std::optional<std::string> unfixed;
};

} // namespace irlens::check
