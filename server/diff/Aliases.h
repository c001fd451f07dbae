#pragma once

#include "server/diff/Hash.h"
#include "server/text/Lexer.h"

#include <unordered_map>
#include <vector>

namespace irlens::diff {

/// The tokens that bear on what IR means: no comments and no `loc(...)`. `distinct[0]` is one
/// token, and so is `#a.b<`.
class MeaningLexer {
public:
  MeaningLexer(std::string_view text, text::Span span)
      : text(text.substr(0, span.end)), lexer(this->text, span.begin) {}
  text::Token next();

private:
  std::string_view text;
  text::Lexer lexer;
};

/// The aliases of one chunk. Points into its text.
class AliasDefinitions {
public:
  struct Definition {
    std::string_view text;
    Meaning meaning;
    std::vector<std::string_view> distincts;
  };

  /// Takes `#name = ...`. Only locations may use a later alias, so text order is enough.
  void define(std::string_view definition);
  /// `name` has its sigil.
  const Definition *find(std::string_view name) const;
  /// Adds a token to a run, or what it stands for.
  void add(const text::Token &token, Meaning &run) const;
  /// Adds the `distinct[N]` that a token is or stands for, up to a limit.
  void addDistincts(const text::Token &token, std::vector<std::string_view> &distincts) const;
  /// The first `file:line:column` in a location, through its aliases. Empty if it has none.
  std::string sourceOf(std::string_view location) const;

private:
  std::unordered_map<std::string_view, Definition> definitions;
};

} // namespace irlens::diff
