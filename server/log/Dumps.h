/// A log as dumps with other text between them. Printers indent, so this goes by whole lines.
#pragma once

#include "protocol/Log.h"
#include "server/diff/Aliases.h"
#include "server/log/Banner.h"
#include "server/text/TextFile.h"

#include <memory>

namespace irlens::logs {

/// An index into a vector of dumps, steps or parts.
using Index = std::uint32_t;
constexpr Index none = UINT32_MAX;

struct Dump {
  Banner banner;
  /// Of the banner, in its file.
  std::uint32_t line = 0;
  Index file = 0;
  /// Its one op, which starts on `opLine`. Empty if the dump is cut short.
  text::Span op;
  std::uint32_t opLine = 0;
  /// The op and the alias definitions around it.
  text::Span all;
  /// Of the definitions that are not locations.
  diff::Hash aliasHash = 0;
};

struct PrintedError : protocol::LogError {
  /// How many dumps come before it.
  Index dumpsBefore = 0;
};

struct Dumps {
  /// The files of a folder are put in the order in which they were written.
  explicit Dumps(text::Files files);

  std::shared_ptr<const diff::AliasDefinitions> aliasesOf(const Dump &dump) const;
  /// Nothing unless the log is a folder.
  std::optional<std::string> fileOf(const Dump &dump) const;
  /// In a folder, the name of the one for the op around the dump's, such as `gpu_module_kernels`.
  std::string folderAround(const Dump &dump) const;

  /// Without decoration.
  std::string text;
  std::vector<std::string> paths;
  std::vector<Dump> dumps;
  std::vector<PrintedError> errors;
  /// The lines had timestamps or the like, which MLIR cannot parse.
  bool hadPrefix = false;

private:
  void read(text::Span file);
};

} // namespace irlens::logs
