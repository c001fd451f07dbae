#pragma once

#include "server/td/OpRecord.h"

namespace irlens::td {

struct ParsedOp {
  /// Without its place.
  OpRecord record;
  std::uint64_t offset = 0;
};
BOOST_DESCRIBE_STRUCT(ParsedOp, (), (record, offset))

struct Parsed {
  /// After an error, those that came before it.
  std::vector<ParsedOp> ops;
  std::string error;
  /// Nothing if TableGen crashed or passed a limit.
  std::optional<std::uint64_t> errorOffset;
};
BOOST_DESCRIBE_STRUCT(Parsed, (), (ops, error, errorOffset))

/// The ops of one dialect in a text that has no includes. LLVM's TableGen library has global state,
/// exits on errors and can be made to run for ever, so it gets a child process, with no files.
Parsed runTableGen(const std::string &text, const std::string &dialect);

} // namespace irlens::td
