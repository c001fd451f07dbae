#pragma once

#include "passes/common/InputPlaces.h"
#include "passes/common/Program.h"
#include "server/ir/CarryOver.h"
#include "server/ir/Problem.h"

#include "mlir/IR/Block.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringRef.h"

namespace mlir {
class AsmParserCodeCompleteContext;
class AsmParserState;
} // namespace mlir

namespace irlens::ir {

using passes::bufferName;
using passes::isPlaceInInput;

/// The value of an attribute alias or a type alias.
struct AliasValue {
  mlir::Attribute attribute;
  mlir::Type type;
  explicit operator bool() const { return attribute || type; }
};

/// Text for MLIR's parser: the aliases that a body needs, the body, and the location aliases that
/// the document defines only after it.
class ParseInput {
public:
  ParseInput(mlir::MLIRContext &context, DistinctAttributes &distinct)
      : context(context), carryOver(context, distinct) {}

  /// As the locations of ops count lines.
  static constexpr unsigned firstLineOfBody = 2;

  /// `name` has its sigil. Those given before `startBody` precede the body.
  void define(std::string_view name, AliasValue value);
  /// Append the body to the returned text, then call `endBody`.
  std::string &startBody();
  void endBody();

  /// Appends the ops to `block` if the parse succeeds. Spans count from the start of the body.
  std::vector<Problem> parse(mlir::Block &block, mlir::AsmParserState *state = nullptr,
                             mlir::AsmParserCodeCompleteContext *completion = nullptr);
  /// Where pointers from the parser count from. Good once all text has been added.
  const char *body() const { return text.data() + bodySpan.begin; }
  /// Of the parse. Offsets count from the start of the body.
  std::vector<DistinctAttributes::Use> distinctUses() const;

private:
  std::optional<text::Span> locate(mlir::Location location) const;

  mlir::MLIRContext &context;
  CarryOver carryOver;
  std::string text;
  text::Span bodySpan;
};

/// What MLIR reports on this thread during `work`.
std::vector<mlir::Diagnostic> diagnosticsOf(mlir::MLIRContext &context,
                                            llvm::function_ref<void()> work);

/// Says where a location is in the unit's text, if it can.
using Locator = llvm::function_ref<std::optional<text::Span>(mlir::Location)>;
Problem toProblem(Problem::Kind kind, const mlir::Diagnostic &diagnostic, Locator locate,
                  text::Span fallback);
Problem toProblem(const passes::StepFailure &stepFailure, text::Span span);

} // namespace irlens::ir
