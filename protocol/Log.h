/// Logs of IR dumps. Lines and steps count from 1. In a folder, a line is one of `file`.
#pragma once

#include "protocol/Diff.h"

namespace irlens::protocol {

/// `irlens/log`
struct LogParams {
  /// A log, or the folder of `--mlir-print-ir-tree-dir`.
  TextDocument log;
  /// Only the steps that ran on this symbol, and what they did to it.
  std::optional<std::string> function;
  /// Gives each step that changed how many of these there are a `count`.
  std::optional<std::string> op;
};
BOOST_DESCRIBE_STRUCT(LogParams, (), (log, function, op))

/// An error that the compiler printed, with its notes.
struct LogError {
  std::uint32_t line = 0;
  std::string message;
  std::vector<std::string> notes;
};
BOOST_DESCRIBE_STRUCT(LogError, (), (line, message, notes))

/// How many of one op a step's `functions` had.
struct OpCount {
  std::int64_t before = 0;
  std::int64_t after = 0;
};
BOOST_DESCRIBE_STRUCT(OpCount, (), (before, after))

/// One run of a pass, on a module or on one function.
struct LogStep {
  std::uint32_t number = 0;
  /// Its argument, such as `cse`.
  std::string pass;
  /// Of its first banner.
  std::uint32_t line = 0;
  std::optional<std::string> file;
  /// The function that it ran on, unless that was a module.
  std::optional<std::string> on;
  /// Null where the log does not show both sides.
  Nullable<bool> changed;
  bool failed = false;
  std::vector<std::string> functions;
  OpCounts ops;
  /// Set if the log shows both sides of only some functions, so that it may have changed more.
  std::optional<bool> partial;
  /// The run of the inliner that started it, whose changes include its own.
  std::optional<std::uint32_t> within;
  std::optional<OpCount> count;
  std::optional<std::vector<LogError>> errors;
};
BOOST_DESCRIBE_STRUCT(LogStep, (),
                      (number, pass, line, file, on, changed, failed, functions, ops, partial,
                       within, count, errors))

struct LogResult {
  std::vector<LogStep> steps;
  /// Those that belong to no step.
  std::vector<LogError> errors;
};
BOOST_DESCRIBE_STRUCT(LogResult, (), (steps, errors))

/// `irlens/logStep`
struct LogStepParams {
  TextDocument log;
  std::uint32_t step = 0;
  std::optional<std::string> function;
  /// Asks for `before` and `after`.
  std::optional<bool> sides;
};
BOOST_DESCRIBE_STRUCT(LogStepParams, (), (log, step, function, sides))

struct LogStepResult : DiffResult {
  LogStep step;
  std::optional<DiffSide> before;
  std::optional<DiffSide> after;
};
BOOST_DESCRIBE_STRUCT(LogStepResult, (DiffResult), (step, before, after))

/// `irlens/logBlame`
struct LogBlameParams {
  TextDocument log;
  std::uint32_t line = 0;
  std::optional<std::string> file;
};
BOOST_DESCRIBE_STRUCT(LogBlameParams, (), (log, line, file))

/// An op as one dump has it.
struct LoggedOp {
  std::string name;
  std::string text;
  std::uint32_t line = 0;
  std::optional<std::string> file;
};
BOOST_DESCRIBE_STRUCT(LoggedOp, (), (name, text, line, file))

struct OpStep {
  std::uint32_t step = 0;
  std::string pass;
  /// As the step left it.
  LoggedOp op;
};
BOOST_DESCRIBE_STRUCT(OpStep, (), (step, pass, op))

/// What ties an op to those that it came from. `position` is only a likelihood.
enum class Evidence : std::uint8_t { uses, location, position };
BOOST_DESCRIBE_ENUM(Evidence, uses, location, position)

struct LogBlameResult {
  LoggedOp op;
  /// The step that brought it in. Missing if the log does not show one.
  std::optional<std::uint32_t> step;
  std::optional<std::string> pass;
  /// The op in the earliest dump that it can be followed to.
  LoggedOp first;
  /// The ops that the step removed in its favour.
  std::vector<LoggedOp> from;
  std::optional<Evidence> evidence;
  /// The later steps that changed or moved it, in order.
  std::vector<OpStep> changes;
  /// `file:line:column`, if the dump has locations.
  std::optional<std::string> source;
};
BOOST_DESCRIBE_STRUCT(LogBlameResult, (), (op, step, pass, first, from, evidence, changes, source))

/// The command of a lens on a function in a dump. The client implements it, by asking
/// `irlens/logStep` with the one argument as params.
constexpr std::string_view showLogStepCommand = "irlens.showLogStep";

} // namespace irlens::protocol
