/// `irlens/importedLine`: from a line of LLVM's text to the line of the MLIR that it becomes. Both
/// count from 1.
#pragma once

#include "protocol/Findings.h"

namespace irlens::protocol {

/// The document comes with its text, since a file on disk would be converted first.
struct ImportedLineParams : DocumentParams {
  std::uint32_t line = 0;
};
BOOST_DESCRIBE_STRUCT(ImportedLineParams, (DocumentParams), (line))

struct ImportedLineResult {
  /// One of the two is there.
  std::optional<std::uint32_t> line;
  std::optional<Reason> whyNone;
};
BOOST_DESCRIBE_STRUCT(ImportedLineResult, (), (line, whyNone))

} // namespace irlens::protocol
