#pragma once

#include "server/text/Span.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace irlens::ir {

/// Something that the parser or the verifier said about a unit.
struct Problem {
  enum class Kind : std::uint8_t { parse, verify, crashed, deadline, memory, limit, encoding };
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
  };

  Kind kind = Kind::parse;
  Level level = Level::error;
  text::Span span;
  std::string message;
  std::vector<Note> notes;
};

} // namespace irlens::ir
