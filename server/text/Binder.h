#pragma once

#include "server/text/Scopes.h"

#include <unordered_map>

namespace irlens::text {

/// Ties each use of a value to its definition as MLIR's parser would, while a unit is scanned.
class Binder {
public:
  explicit Binder(Scopes &scopes) : scopes(scopes) {}

  /// Values from before `hidesBefore` are bound only if nothing inside the region has their name.
  void enterRegion(std::uint32_t hidesBefore);
  void leaveRegion();
  /// Ends the scope of what the current region has defined so far.
  void forgetRegion();

  bool isVisible(Id name);
  void use(Id name);
  /// The name's `region` must be the current one.
  void define(Id name, Name::Role role);
  /// Makes an argument of an op's earlier region visible in the current one too.
  void reveal(Id argument);
  /// A use, unless nothing else ever defines it: then it is an argument of its op's regions.
  void useOrDefine(Id name, Id region);
  /// Settles what was left open, and binds the blocks.
  void finish();

private:
  struct Entry {
    Id visible = noId;
    Id lastArgument = noId;
    /// Uses that a later definition may still claim, in text order.
    std::vector<Id> waiting;
  };
  struct Frame {
    std::size_t shadowedCount = 0;
    std::uint32_t hidesBefore = 0;
  };

  bool isVisible(const Entry &entry) const;
  void bindBlocks();

  Scopes &scopes;
  std::unordered_map<std::string_view, Entry> entries;
  /// What each definition in the open regions replaced.
  std::vector<std::pair<Entry *, Id>> shadowed;
  std::vector<Frame> frames{1};
  /// Names that may be arguments, each with the region that it would belong to.
  std::vector<std::pair<Id, Id>> possibleArguments;
};

} // namespace irlens::text
