#pragma once

#include "tests/support/Files.h"
#include "tests/support/Process.h"

#include <functional>
#include <span>

namespace irlens::bench {

using namespace test;

struct Workload {
  std::string name;
  /// `real`, `further`, `huge`, `small` or `shapes`. A row says which groups it runs on by default.
  std::string group;
  /// Nothing where its source is missing, which it says.
  std::function<std::optional<std::string>()> generate;
  /// The prefix of the upstream tools that know its dialects.
  std::string tools = "mlir";
  /// What irlens needs to know them.
  CommandLine arguments;
  /// Set instead of `generate`, for a file that the user names.
  Path file;

  /// Where `prepare` leaves it.
  Path path() const;
  /// Generates it, unless its file is newer than the sources. False if it is skipped.
  bool prepare() const;
  std::string text() const { return readFile(path()); }

  /// `more` starts with a command of irlens, such as `lsp`.
  CommandLine irlens(const CommandLine &more) const;
  CommandLine upstreamOpt(const std::string &flag) const;
  CommandLine upstreamServer() const;
};

std::span<const Workload> workloads();

/// A model dump: one function of 14 lines a layer. Without `weights` its constants are splats.
std::string modelText(int layers, bool weights);

/// One of many small files, which differ in their names and their dialects.
std::string smallText(int number);

/// `base` with the contents of its module repeated under new symbol names.
Workload repeated(const Workload &base, int times);

} // namespace irlens::bench
