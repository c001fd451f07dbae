/// What lit reads in a test. Nothing here is ever given to a shell.
#pragma once

#include "server/features/lit/Lines.h"

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace irlens::lit {

/// Without a directory, and without a version as in `mlir-opt-22`.
std::string programNamed(llvm::StringRef path);

/// One program of a pipe.
struct Invocation {
  /// As `programNamed` gives it, and without the `not`s before it.
  std::string program;
  std::vector<std::string> arguments;
  /// It should fail.
  bool isNegated = false;
  /// Redirections. `%s` and `%t` are as they were written.
  std::optional<std::string> input;
  std::optional<std::string> output;
  std::optional<std::string> errors;
  bool errorsToOutput = false;

  bool isOpt() const;
  bool isFileCheck() const;
};
using Pipe = std::vector<Invocation>;

/// A RUN line, with those that continue it.
struct Command {
  /// Of the comment on its first line.
  LineSpan place;
  /// With the substitutions of `DEFINE:` lines made.
  std::string text;
  /// Joined by `&&`.
  std::vector<Pipe> pipes;
  /// Why it takes a real shell, or lit's configuration, if it does.
  std::optional<std::string> obstacle;
};

struct Script {
  /// `isOwnBuild`: the test runs on the MLIR in irlens, and not on the user's tool.
  explicit Script(const Lines &lines, bool isOwnBuild = true);

  std::vector<Command> commands;
  /// Why lit would not run the test, or why only its configuration can tell the verdict.
  std::optional<std::string> unsupported;
  /// The `XFAIL:` line that applies.
  std::optional<LineSpan> expectedFailure;
};

/// `-name`, `--name` or `--name=value`.
struct Flag {
  /// Empty for an argument that is no flag.
  llvm::StringRef name;
  std::optional<llvm::StringRef> value;

  explicit Flag(llvm::StringRef argument);
  bool isOn() const { return !value || !(*value == "0" || value->equals_insensitive("false")); }
};

} // namespace irlens::lit
