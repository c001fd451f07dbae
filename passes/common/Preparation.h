#pragma once

namespace irlens::passes {

struct ParsedUnit;

/// The part of an analysis that can be done ahead, for many units at once on all cores. It only
/// saves time: whatever it leaves undone is done when it is asked for.
struct Preparation {
  /// For the user, as `Step::name`.
  const char *name;
  bool (*isDue)(ParsedUnit &);
  /// Any thread. It fills the unit's caches, and must touch no other unit and load no dialect.
  void (*run)(ParsedUnit &);
};

} // namespace irlens::passes
