#pragma once

#include "passes/escape/Body.h"
#include "passes/nextaccess/Places.h"

namespace irlens::passes::access {

/// Compares what two touches of one function access, given that they have the same base, and that
/// it names one object at both.
class Overlap {
public:
  /// `lapped`: a loop may have begun another iteration between them.
  Overlap(Places &places, const Body &body, bool lapped)
      : places(places), body(body), lapped(lapped) {}

  bool areDisjoint(const Touch &first, const Touch &second) const;
  /// Whether the write `outer` sets all that `inner` can touch.
  bool covers(const Touch &outer, const Touch &inner) const;

private:
  bool isSteady(mlir::Value value) const;
  bool isTheBase(mlir::Value anchor, Index base) const;
  bool haveSameAnchor(const Place &first, const Place &second, Index base) const;

  Places &places;
  const Body &body;
  bool lapped;
};

} // namespace irlens::passes::access
