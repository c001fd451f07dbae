#pragma once

#include "server/compiler/Python.h"
#include "server/text/Layout.h"

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace irlens::ir {

/// The dialects of the ops, types and attributes in some text, told by their look.
struct DialectUse {
  void add(std::string_view text, const mlir::DialectRegistry &registry);
  /// Passes over a piece that has no unknown dialect at several times the speed, and adds nothing.
  void addIfForeign(const text::Piece &piece, const mlir::DialectRegistry &registry);

  compiler::Dialects unknown;
  compiler::Dialects known;
};

bool isUnknownDialect(std::string_view name, const mlir::DialectRegistry &registry);

} // namespace irlens::ir
