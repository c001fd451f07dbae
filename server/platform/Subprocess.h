#pragma once

#include "server/platform/Descriptor.h"
#include "server/platform/Sandbox.h"

#include <array>
#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace irlens::platform {

/// Another program, with its output collected. It and all that it starts are killed with this
/// object, or with this process.
class Subprocess {
public:
  struct Exit {
    int status = 0;
    /// Describes the signal that ended the program, if one did.
    std::string signal;
  };
  /// The status of a program that could not be executed. `err` says why.
  static constexpr int notStarted = 127;

  Subprocess() = default;
  ~Subprocess() { stop(); }
  Subprocess(const Subprocess &) = delete;
  Subprocess &operator=(const Subprocess &) = delete;

  /// `command` is a path and its arguments. With no `input`, the program reads what is put in
  /// `unsent` from time to time.
  std::error_code start(std::vector<std::string> command, std::optional<std::string_view> input,
                        bool sandboxed);
  /// Waits at most `patience` for more output. False once the program has ended and all is read.
  bool collect(std::chrono::milliseconds patience);
  /// Kills what still runs.
  Exit stop();

  /// For `start`: the working folder, if not this process's, and variables to set.
  std::string folder;
  std::vector<std::pair<std::string, std::string>> environment;
  /// For `start`: standard error goes to `out` too.
  bool joinsStreams = false;
  /// For `start`: if set, all that the program can read.
  std::optional<Readable> readable;

  int pid = -1;
  std::string unsent;
  std::string out;
  std::string err;

private:
  /// The reading ends for `out` and `err`.
  std::array<Descriptor, 2> pipes;
  Descriptor requests;
  std::size_t sentBytes = 0;
};

/// Runs `serve` in a copy of this process, which has only the socket that it is given and ends with
/// this one. Gives the other end.
ErrorOr<Descriptor> forkServer(const std::function<void(int socket)> &serve);

/// The strings as `exec` takes them.
std::vector<char *> pointersTo(std::vector<std::string> &strings);

} // namespace irlens::platform
