#pragma once

#include "server/text/Span.h"

#include <boost/describe/enum.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace irlens::ir {

/// Something that the parser or the verifier said about a unit.
struct Problem {
  enum class Kind : std::uint8_t {
    parse,
    verify,
    crashed,
    deadline,
    memory,
    limit,
    encoding,
    unknownDialect,
    optToolFailed
  };
  BOOST_DESCRIBE_NESTED_ENUM(Kind, parse, verify, crashed, deadline, memory, limit, encoding,
                             unknownDialect, optToolFailed)
  enum class Level : std::uint8_t { error, warning, remark };

  /// A position that the IR carries in `loc(...)`. One-based, as MLIR counts.
  struct FileLocation {
    std::string file;
    std::uint32_t line = 0;
    std::uint32_t column = 0;
  };
  struct Note {
    std::string message;
    text::Span span;
    /// If set, the note is about this place rather than `span`.
    std::optional<FileLocation> file;
    /// If set, `span` is yet to be found: the note is about the unit with this id.
    std::uint64_t unit = 0;
  };

  Kind kind = Kind::parse;
  Level level = Level::error;
  text::Span span;
  std::string message;
  std::vector<Note> notes;
  /// The user's compiler, if it was that which said so.
  std::string source;
};

inline bool hasError(const std::vector<Problem> &problems) {
  return std::ranges::find(problems, Problem::Level::error, &Problem::level) != problems.end();
}

} // namespace irlens::ir
