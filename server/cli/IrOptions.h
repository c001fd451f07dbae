#pragma once

#include "server/cli/Subcommand.h"
#include "server/ir/Extensions.h"

namespace irlens {

/// The options of every command that reads IR.
struct IrOptions {
  /// The options point into this struct.
  std::vector<Option> describe();
  /// Called before the command runs, and so before the zygote is forked. An error is misuse.
  std::optional<protocol::Error> apply(Toolkit &toolkit, const Subcommand &command) const;

  Extensions extensions;
  std::vector<std::string> tdFolders;
  std::string optTool;
  std::string python;
  std::optional<double> optToolSeconds;
};

} // namespace irlens
