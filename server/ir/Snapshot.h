#pragma once

#include "passes/common/Preparation.h"
#include "passes/common/Program.h"
#include "passes/common/Reason.h"
#include "protocol/Basics.h"
#include "server/ir/Problem.h"
#include "server/text/View.h"

namespace mlir {
class AsmParserCodeCompleteContext;
class Block;
class DialectRegistry;
class Value;
} // namespace mlir

namespace irlens {
namespace text {
struct Edit;
} // namespace text
namespace ir {
class DocumentIr;
struct UnitIr;
} // namespace ir

/// One version of a document with its IR, as one request in a worker sees it. Units are parsed as
/// they are asked for. Every op that goes in or comes out is resident.
class Snapshot : public View {
public:
  using Checkpoint = llvm::function_ref<bool(std::size_t done, std::size_t total)>;
  Snapshot(const View &view, ir::DocumentIr &document, Checkpoint checkpoint)
      : View(view), checkpoint(checkpoint), document(document) {}

  passes::Program &program(const text::Chunk &chunk);
  passes::Program &program(mlir::Operation *op);
  /// Null if the unit has errors, depends on one that has, or holds no ops.
  passes::ParsedUnit *parsed(const text::Unit &unit);
  /// Visits the error-free units that overlap `selection`, with a checkpoint before each. The
  /// `preparations` run ahead of that.
  void forEachUnit(text::Span selection,
                   llvm::function_ref<void(passes::Program &, passes::ParsedUnit &)> visit,
                   llvm::ArrayRef<passes::Preparation> preparations = {});
  /// The innermost op whose text has `offset`; null in a unit that has errors.
  mlir::Operation *opAt(text::Offset offset);

  using View::range;
  using View::span;
  /// From the first result name, or the op's name, to its end. An op that has no text of its
  /// own, such as an implicit terminator, gets its parent's.
  text::Span span(mlir::Operation *op);
  protocol::Range range(mlir::Operation *op) { return range(span(op)); }
  bool isWritten(mlir::Operation *op);
  text::Span nameSpan(mlir::Operation *op);
  /// Where the value or block is named, if it is.
  std::optional<text::Span> span(mlir::Value value);
  std::optional<text::Span> span(mlir::Block *block);
  /// As the user would write a use, such as `%sum` or `%pair#1`; empty if it has no name.
  std::string name(mlir::Value value);
  protocol::Reason reason(const passes::Reason &reason);

  /// Parses and verifies whatever is not yet. In text order.
  std::vector<ir::Problem> problems();
  /// Parses the unit at `offset` again, to let MLIR's parser say what could come there.
  void complete(text::Offset offset,
                llvm::function_ref<std::unique_ptr<mlir::AsmParserCodeCompleteContext>(
                    const char *cursor, mlir::MLIRContext &context)>
                    makeContext);

  /// Whether the unit around `op` would parse and verify after `edits`, which are in text order.
  /// The edits may use the aliases of the unit around `donor`, if that is not null.
  bool verifiesAfter(std::span<const text::Edit> edits, mlir::Operation *op,
                     mlir::Operation *donor);

  /// For work that needs a context of its own.
  const mlir::DialectRegistry &registry() const;
  /// As `Program::guard`.
  std::optional<passes::StepFailure> guard(const passes::Step &step,
                                           llvm::function_ref<void()> work);
  /// These caches outlive edits and contexts, so they must hold no IR of the resident contexts.
  passes::Caches &caches();

  /// Call between the steps of long work: it reports progress, and serves quick requests that
  /// are waiting, so no analysis may be half done. False once the request is cancelled, and then
  /// its result is thrown away.
  Checkpoint checkpoint;

private:
  struct Written;
  Written findWritten(mlir::Operation *op);

  ir::DocumentIr &document;
  /// Where the last op was found, which is where most are.
  ir::UnitIr *recent = nullptr;
};

} // namespace irlens
