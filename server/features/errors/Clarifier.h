#pragma once

#include "server/ir/Problem.h"
#include "server/text/Scopes.h"

#include <set>

namespace irlens::errors {

/// Says what an error means where MLIR's own words do not, and moves it to the text at fault. The
/// explanations are in Tables.h. Text that MLIR accepts never gets an error from here.
class Clarifier {
public:
  explicit Clarifier(const text::Source &source) : source(source) {}

  /// What to show in its place. Call in text order.
  std::vector<ir::Problem> clarify(ir::Problem problem);

private:
  struct Explanation {
    text::Span span;
    std::string text;
    bool operator==(const Explanation &) const = default;
  };
  /// An op's name, and its text from there on.
  struct Op {
    text::Span name;
    std::string text;
  };

  const text::Unit &unitOf(const ir::Problem &problem) const;
  std::vector<Explanation> findPlaceholders(const text::Unit &unit) const;
  std::optional<Explanation> clarifyCharacter(const ir::Problem &problem) const;
  std::optional<Explanation> clarifyOpName(const ir::Problem &problem) const;
  std::optional<Explanation> clarifyByRule(const ir::Problem &problem);
  std::vector<Op> suspects(const ir::Problem &problem);

  const text::Source &source;
  std::set<const text::Unit *> searchedForPlaceholders;
  /// Of the last unit that was looked into, since one may have thousands of errors.
  const text::Unit *scannedUnit = nullptr;
  std::shared_ptr<const text::Scopes> scopes;
  Explanation last;
};

/// The part of a diagnostic's message that is MLIR's own.
std::string_view wordsOfMlir(std::string_view message);

} // namespace irlens::errors
