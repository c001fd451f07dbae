/// The user's own compiler, for dialects and passes that irlens lacks. It is an opt tool or a
/// Python package, and is named on the command line or found in the environment: never by a client.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace irlens::compiler {

/// How a compiler prints IR.
enum class Form : std::uint8_t {
  /// These two have locations.
  generic,
  custom,
  plain,
};

/// Parse and verify a text, run passes on it, and print it.
struct Job {
  std::string_view text;
  /// What goes inside `builtin.module(...)`. May be empty.
  std::string passes;
  Form form = Form::generic;
  /// For passes that a client names.
  bool sandboxed = false;
  /// Asked now and then, if set. The compiler is stopped when it returns false.
  std::function<bool()> proceed;
};

/// One diagnostic or note, at a line and column from 1, or at 0 if it has no place.
struct PrintedMessage {
  enum class Level : std::uint8_t { error, warning, remark, note };
  Level level = Level::error;
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::string text;

  /// The place is in the job's text, and not one that the text gave in `loc(...)`.
  bool isInInput() const;
};

struct Output {
  enum class End : std::uint8_t {
    succeeded,
    /// The compiler rejected the text, or a pass failed.
    failed,
    crashed,
    deadline,
    memory,
    /// No text would fare better: the program is missing, or is no compiler.
    unusable,
    cancelled,
  };
  bool succeeded() const { return end == End::succeeded; }
  /// Null if there is none.
  const PrintedMessage *firstError() const;

  End end = End::succeeded;
  /// The exit status, or 1 where a package reports a failure.
  int status = 0;
  std::string ir;
  /// Its standard error, and the messages that are in there.
  std::string log;
  std::vector<PrintedMessage> messages;
  /// Unless it succeeded: a sentence that names the compiler and says what happened.
  std::string failure;
};

/// For a worker's main thread.
class Compiler {
public:
  virtual ~Compiler() = default;
  /// Such as `fir-opt` or `jaxlib 0.9.0`.
  virtual std::string name() const = 0;
  virtual Output run(const Job &job) = 0;
  /// False if it is known to lack the dialect.
  virtual bool mayHave(std::string_view /*dialect*/) { return true; }
  /// What the compiler has to say about each op of a dialect, in Markdown, by the op's name.
  virtual std::map<std::string, std::string> documentation(std::string_view /*dialect*/) {
    return {};
  }
};

/// Which lines of a log count.
enum class MessageFilter : std::uint8_t {
  /// Those with a location, even an unknown one, as MLIR's own have.
  located,
  /// Also a program's own, such as `mlir-opt: error: ...`.
  all,
};
/// The diagnostics and notes in what one of LLVM's programs wrote to standard error.
std::vector<PrintedMessage> messagesIn(std::string_view log,
                                       MessageFilter wanted = MessageFilter::located);

/// Before MLIR 22, the lines of a chunk count from its marker, and the file's name says where that
/// is. This gives the plain name, and makes `line` count from the top.
std::string_view unsplit(std::string_view file, std::uint32_t &line);

} // namespace irlens::compiler
