/// `irlens test`: lit's verdict on test files, with the reasons.
#include "protocol/Lit.h"
#include "server/cli/Client.h"
#include "server/cli/Subcommand.h"
#include "server/cli/Terminal.h"
#include "server/cli/check/Paths.h"
#include "server/cli/check/Replace.h"
#include "server/features/Wording.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>
#include <iostream>
#include <thread>

namespace irlens {

/// What `--format json` prints.
struct TestedFile : protocol::TestResult {
  std::string path;
  /// With `--update`: the file was rewritten, or why it could not be.
  std::optional<bool> updated;
  std::optional<std::string> notUpdated;
};
BOOST_DESCRIBE_STRUCT(TestedFile, (protocol::TestResult), (path, updated, notUpdated))

struct TestReport {
  std::vector<TestedFile> files;
  std::uint32_t passed = 0;
  std::uint32_t failed = 0;
  std::uint32_t notRun = 0;
};
BOOST_DESCRIBE_STRUCT(TestReport, (), (files, passed, failed, notRun))

namespace {

using protocol::Expected;
using protocol::TestStatus;

void print(const TestedFile &file) {
  if (file.updated.value_or(false))
    std::cout << "UPDATED " << printable(file.path) << '\n';
  if (file.notUpdated)
    std::cout << printable(file.path + ": " + *file.notUpdated) << '\n';
  if (file.status == TestStatus::failed)
    std::cout << "FAIL " << printable(file.path) << '\n';
  if (file.status == TestStatus::notRun) {
    const auto run = std::ranges::find(file.runs, TestStatus::notRun, &protocol::TestRun::status);
    std::cout << "NOT RUN "
              << (run == file.runs.end() ? printable(file.path) + ": "
                                         : placeOf(file.path, run->range.start))
              << printable(file.reason.value_or("")) << '\n';
  }
  for (const protocol::Diagnostic &diagnostic : file.diagnostics) {
    std::string lead = placeOf(file.path, diagnostic.range.start) + "error: ";
    for (const llvm::StringRef line : llvm::split(diagnostic.message, '\n'))
      std::cout << std::exchange(lead, "  ") << printable(line) << '\n';
    if (diagnostic.relatedInformation)
      for (const protocol::RelatedInformation &note : *diagnostic.relatedInformation)
        std::cout << placeOf(file.path, note.location.range.start)
                  << "note: " << printable(note.message) << '\n';
  }
}

class TestCommand : public Subcommand {
public:
  Description describe() override {
    return {
        "test",
        "Run lit tests, and say why they fail",
        {{"paths", &paths, "Test files, or folders to search", "PATH", {}, true},
         {"--update", &updates, "First write all CHECK lines anew, from the real output"},
         {"--format", &format, "How to print the results", "FORMAT", {"text", "json"}},
         {"--timeout", &timeout,
          "A time limit for each run of the compiler, in processor time; 0 for none", "SECONDS"}},
        "  irlens test test/\n  irlens test --update test/fold.mlir"};
  }

  double defaultOptToolSeconds() const override { return timeout > 0 ? timeout : INFINITY; }

  int run(const Toolkit &toolkit) override {
    const check::Paths found = check::expand(paths, check::Wanted::mlir);
    for (const std::string &complaint : found.complaints)
      complain(complaint);
    for (const std::string &path : found.files)
      files.emplace_back().path = path;
    isDone.resize(files.size());
    Client client(toolkit);
    for (unsigned lane = 0; lane < std::clamp(std::thread::hardware_concurrency(), 1U, 8U); ++lane)
      startNext(client);
    client.run();
    bar.clear();

    if (format == "json")
      std::cout << protocol::encode(report).text << '\n';
    else if (!report.files.empty())
      std::cout << counted(report.files.size(), "test") << ": " << report.passed << " passed, "
                << report.failed << " failed, " << report.notRun << " not run\n";
    if (report.files.empty() && !files.empty())
      return complain("no file there has a RUN line");
    if (report.failed > 0)
      return exitFailure;
    const bool isIncomplete = report.notRun > 0 || !found.complaints.empty() ||
                              llvm::any_of(report.files, [](const TestedFile &file) {
                                return file.notUpdated.has_value();
                              });
    return isIncomplete ? exitMisuse : exitClean;
  }

private:
  void startNext(Client &client) {
    if (started == files.size())
      return;
    const std::size_t index = started++;
    client.open(files[index].path, [this, &client, index](const Expected<std::string> &uri) {
      if (!uri)
        finish(client, index, uri.error());
      else if (updates)
        update(client, index, *uri);
      else
        test(client, index, *uri);
    });
  }

  void update(Client &client, std::size_t index, const std::string &uri) {
    const std::string before = client.source(uri).text();
    if (!llvm::StringRef(before).contains("FileCheck"))
      return test(client, index, uri);
    protocol::WriteChecksParams params;
    params.textDocument.uri = uri;
    params.timeout = timeout;
    client.ask<protocol::WriteChecksResult>(
        "irlens/writeChecks", params, [=, this, &client](auto written) {
          TestedFile &file = files[index];
          if (!written) {
            file.notUpdated = written.error().message;
          } else if (!written->edits.empty()) {
            std::string after = before;
            for (const protocol::TextEdit &edit : llvm::reverse(written->edits)) {
              const text::Offset begin =
                  client.source(uri).offset(edit.range.start, protocol::Encoding::utf8);
              after.replace(begin,
                            client.source(uri).offset(edit.range.end, protocol::Encoding::utf8) -
                                begin,
                            edit.newText);
            }
            file.notUpdated = file.path == "-" ? "standard input cannot be updated"
                                               : check::replaceFile(file.path, before, after);
            file.updated = !file.notUpdated;
            if (*file.updated)
              client.replaceText(uri, after);
          }
          test(client, index, uri);
        });
  }

  void test(Client &client, std::size_t index, const std::string &uri) {
    protocol::TestParams params;
    params.textDocument.uri = uri;
    params.timeout = timeout;
    client.ask<protocol::TestResult>("irlens/runTests", params, [=, this, &client](auto result) {
      client.close(uri);
      finish(client, index, std::move(result));
    });
  }

  /// Results are printed in the order of the files.
  void finish(Client &client, std::size_t index, Expected<protocol::TestResult> result) {
    // A folder may hold inputs of tests, beside the tests.
    const bool isNoTest =
        result && result->runs.empty() && !llvm::is_contained(paths, files[index].path);
    static_cast<protocol::TestResult &>(files[index]) =
        result ? std::move(*result) : protocol::TestResult{.reason = result.error().message};
    if (isNoTest)
      files[index].path.clear();
    isDone[index] = true;
    for (; printed < files.size() && isDone[printed]; ++printed) {
      TestedFile &file = files[printed];
      if (file.path.empty())
        continue;
      ++(file.status == TestStatus::passed   ? report.passed
         : file.status == TestStatus::failed ? report.failed
                                             : report.notRun);
      bar.clear();
      if (format == "text")
        print(file);
      report.files.push_back(std::move(file));
    }
    bar.show(static_cast<double>(printed) / static_cast<double>(files.size()), "testing");
    startNext(client);
  }

  std::vector<std::string> paths;
  bool updates = false;
  std::string format = "text";
  double timeout = 60;

  std::vector<TestedFile> files;
  std::vector<bool> isDone;
  std::size_t started = 0;
  std::size_t printed = 0;
  TestReport report;
  ProgressBar bar;
};

} // namespace

std::unique_ptr<Subcommand> makeTestCommand() { return std::make_unique<TestCommand>(); }

} // namespace irlens
