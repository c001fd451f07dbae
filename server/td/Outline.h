/// What the tokens of a `.td` file tell without TableGen, which is enough to choose the files
/// that are worth reading.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace irlens::td {

struct FileOutline {
  struct Include {
    std::string name;
    /// Of the whole directive.
    std::size_t begin = 0;
    std::size_t end = 0;
  };
  struct Class {
    std::string name;
    std::vector<std::string> bases;
  };
  struct Dialect {
    std::string record;
    std::string name;
  };

  std::vector<Include> includes;
  /// Here and below, a base's first argument counts as a base, as in `Op<Toy_Dialect, ...>`.
  std::vector<Class> classes;
  /// The bases of all `def`s, each once.
  std::vector<std::string> instantiated;
  std::vector<Dialect> dialects;
};

FileOutline outlineOf(std::string_view text);

/// Overwrites the `def` or the class at `offset` with blanks, and leaves all else in place. False
/// if there is none.
bool blankStatement(std::string &text, std::size_t offset);

} // namespace irlens::td
