/// A subcommand is one file in this folder, with its maker here and one line in Main.cpp. Options
/// are plain data, so that CLI11 is compiled once.
#pragma once

#include "protocol/Error.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace irlens {

struct Toolkit;

constexpr int exitClean = 0;
/// Errors in the IR. Also a failed `query`, and a session that ends without `shutdown`.
constexpr int exitFailure = 1;
/// Also any trouble that leaves it open whether the IR is good.
constexpr int exitMisuse = 2;

/// Prints `irlens: message` on standard error as one harmless line, and returns `exitCode`.
int complain(const std::string &message, int exitCode = exitMisuse);

struct Option {
  /// `--name` or `-n,--name`; a name with no dash is positional.
  std::string names;
  /// A `bool` is a flag and a vector repeats. What it holds beforehand is the default.
  std::variant<bool *, std::string *, std::vector<std::string> *, std::uint64_t *, double *,
               std::optional<std::int64_t> *, std::optional<std::uint32_t> *,
               std::optional<double> *, std::optional<std::string> *>
      target;
  std::string help;
  /// What the help calls its value, such as `FILE`.
  std::string valueName;
  /// If any, the only values allowed.
  std::vector<std::string> choices;
  bool required = false;
};

class Subcommand {
public:
  virtual ~Subcommand() = default;

  struct Description {
    std::string name;
    std::string summary;
    /// The options point into the subcommand.
    std::vector<Option> options;
    /// Lines for the end of its help.
    std::string examples;
    /// The subcommand takes the `IrOptions` too.
    bool readsIr = true;
    /// If set, takes the flags that are none of its options, in order.
    std::vector<std::string> *otherFlags = nullptr;
  };
  virtual Description describe() = 0;
  /// No thread exists yet. Returns the exit code.
  virtual int run(const Toolkit &toolkit) = 0;
  /// The log level, unless `--log` gives one.
  virtual std::string defaultLogLevel() const { return "error"; }
  /// How long a run of the `--opt-tool` may take, unless `--opt-tool-timeout` says.
  virtual double defaultOptToolSeconds() const { return 30; }
  /// Without `--python`, the command uses the interpreter of the active environment.
  virtual bool findsPython() const { return true; }
};

std::unique_ptr<Subcommand> makeLspCommand();
std::unique_ptr<Subcommand> makeCheckCommand();
std::unique_ptr<Subcommand> makeExplainCommand();
std::unique_ptr<Subcommand> makeGraphCommand();
std::unique_ptr<Subcommand> makeMemoryCommand();
std::unique_ptr<Subcommand> makeServeCommand();
std::unique_ptr<Subcommand> makeQueryCommand();
std::unique_ptr<Subcommand> makePipelineCommand();
std::unique_ptr<Subcommand> makeDiffCommand();
std::unique_ptr<Subcommand> makeTestCommand();
std::unique_ptr<Subcommand> makeLogCommand();
std::unique_ptr<Subcommand> makeFormatCommand();
std::unique_ptr<Subcommand> makeMcpCommand();

} // namespace irlens
