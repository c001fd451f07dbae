/// Lit tests: files with `RUN:` lines.
#pragma once

#include "protocol/Diagnostics.h"

namespace irlens::protocol {

/// `notRun`: irlens cannot tell, as when a line needs another program.
enum class TestStatus : std::uint8_t { passed, failed, notRun };
BOOST_DESCRIBE_ENUM(TestStatus, passed, failed, notRun)

/// The text between two `// -----` markers. The result of `irlens/listTests` is a list of them,
/// which is empty for a file with no RUN line.
struct TestChunk {
  /// That of its first function, or its number.
  std::string name;
  Range range;
  /// Only from `irlens/runTests`. `notRun` if an error elsewhere kept it from being checked.
  std::optional<TestStatus> status;
};
BOOST_DESCRIBE_STRUCT(TestChunk, (), (name, range, status))

/// `irlens/runTests`
struct TestParams : DocumentParams {
  /// Seconds of processor time for each run of the compiler. As that of `PipelineParams`.
  std::optional<double> timeout;
};
BOOST_DESCRIBE_STRUCT(TestParams, (DocumentParams), (timeout))

/// A RUN line, with those that continue it.
struct TestRun {
  /// Of its first line.
  Range range;
  std::string command;
  TestStatus status = TestStatus::notRun;
  /// Why it is `notRun`.
  std::optional<std::string> reason;
};
BOOST_DESCRIBE_STRUCT(TestRun, (), (range, command, status, reason))

struct TestResult {
  std::int64_t version = 0;
  /// `failed` if any run is, and otherwise `notRun` if any is.
  TestStatus status = TestStatus::notRun;
  /// Why it is `notRun`.
  std::optional<std::string> reason;
  std::vector<TestRun> runs;
  std::vector<TestChunk> chunks;
  /// In text order. The codes are `check`, `staleExpectation`, `unexpected` and `run`.
  std::vector<Diagnostic> diagnostics;
};
BOOST_DESCRIBE_STRUCT(TestResult, (), (version, status, reason, runs, chunks, diagnostics))

/// `irlens/writeChecks`. Fails unless the new CHECK lines pass.
struct WriteChecksParams : TestParams {
  /// In the function to write them for. Without it, they are written for the whole file.
  std::optional<Position> position;
  /// Asks for all of the chunk at `position`.
  std::optional<bool> wholeChunk;
};
BOOST_DESCRIBE_STRUCT(WriteChecksParams, (TestParams), (position, wholeChunk))

struct WriteChecksResult {
  std::int64_t version = 0;
  /// In text order. Empty if the lines are up to date.
  std::vector<TextEdit> edits;
};
BOOST_DESCRIBE_STRUCT(WriteChecksResult, (), (version, edits))

} // namespace irlens::protocol
