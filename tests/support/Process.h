#pragma once

#include "tests/support/Stream.h"

#include <sys/types.h>

#include <map>
#include <optional>
#include <vector>

namespace irlens::test {

/// A program, looked up on PATH, and its arguments. No shell is involved.
using CommandLine = std::vector<std::string>;

struct Launch {
  /// Written to standard input at the start.
  std::string input;
  /// The working folder, if not ours.
  std::string folder;
  /// Set on top of our own.
  std::map<std::string, std::string> environment;
  Clock::duration timeout = patience;
};

/// A running child. The destructor ends it.
class Process {
public:
  explicit Process(const CommandLine &command, const Launch &launch = {});
  Process(const Process &) = delete;
  Process &operator=(const Process &) = delete;
  ~Process();

  pid_t pid() const { return id; }
  /// Its standard input and output.
  Stream &stream() { return pipes; }
  /// What it has written to standard error so far.
  std::string errors() const;
  /// Its living children, their children and so on.
  std::vector<pid_t> descendants() const;
  /// The exit code, or 128 plus the signal that ended it.
  int wait();

private:
  bool waitFor(Clock::duration limit);

  pid_t id = 0;
  Stream pipes;
  Descriptor errorFile;
  std::optional<int> status;
};

struct Outcome {
  /// As from `Process::wait`.
  int status = 0;
  std::string out;
  std::string err;
};

/// Runs a program to its end. Throws if it cannot start, or overruns the time-out.
Outcome run(const CommandLine &command, const Launch &launch = {});
/// The standard output of a program. Throws with its standard error unless it succeeds.
std::string outputOf(const CommandLine &command, const Launch &launch = {});

} // namespace irlens::test
