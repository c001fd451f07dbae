#pragma once

#include "passes/nextaccess/Target.h"

namespace irlens::passes::access {

/// Is told what a search meets, nearest first.
class Observer {
public:
  virtual ~Observer() = default;

  /// `event` may access the object through `hits`, or as `use` sums them up. Returns whether the
  /// search goes on past it.
  virtual bool meets(const Event &event, AddressUse use, llvm::ArrayRef<Hit> hits,
                     const Target &target) = 0;
  /// Something that the search cannot see into may reach the object. It goes on nevertheless.
  virtual void meets(const Obstacle &obstacle) = 0;
  /// Other threads, or the handler of an exception or a signal, may get to see the object.
  virtual void meetsFence() {}
  /// A path has ended with no more accesses.
  virtual void meetsEnd(const Target &target) = 0;
  /// Asked before each step, with the number of steps so far.
  virtual bool hasEnough(std::size_t steps) = 0;
};

struct SearchOptions {
  bool followCalls = true;
  bool followReturns = true;
  /// A call that is not followed reads its arguments, and does nothing else.
  bool callsOnlyRead = false;
  Trust trust = Trust::nothing;
  /// Keep `Target::lapped` up to date.
  bool countLaps = false;
};

/// Just before `event`, or at the end of `node` if it has no more.
struct FlowPosition {
  Index node;
  Index event;
};

/// Follows one object forwards from `start`, through branches, calls and returns. It parses other
/// functions only as it comes to them. Returns false if the observer had enough first.
bool search(Links &links, const SearchOptions &options, const Body &body, FlowPosition start,
            Target target, Observer &observer);

} // namespace irlens::passes::access
