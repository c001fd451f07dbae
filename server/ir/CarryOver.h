/// MLIR's parser starts each parse with no aliases, and gives `distinct[N]<>` and resource names a
/// new meaning in each. A private dialect carries these over from one unit's parse to the next.
#pragma once

#include "server/ir/Distinct.h"

#include "mlir/IR/BuiltinAttributes.h"

#include <string>
#include <vector>

namespace irlens::ir {

/// Serves this thread's parses for as long as it lives.
class CarryOver {
public:
  CarryOver(mlir::MLIRContext &context, DistinctAttributes &distinct);
  ~CarryOver();
  CarryOver(const CarryOver &) = delete;
  CarryOver &operator=(const CarryOver &) = delete;

  /// Call before threads share the context.
  static void load(mlir::MLIRContext &context);

  /// Appends text that parses as the given value.
  void spell(std::string &out, mlir::Attribute attribute);
  void spell(std::string &out, mlir::Type type);

  /// Respells the parse-scoped names in `text` from `offset` on. Every position stays the same.
  static void respell(std::string &text, std::size_t offset);

  std::vector<mlir::Attribute> attributes;
  std::vector<mlir::Type> types;
  DistinctAttributes &distinct;
  /// Each with where it starts in the parser's text.
  std::vector<std::pair<const char *, DistinctAttributes::Use>> distinctUses;
};

} // namespace irlens::ir
