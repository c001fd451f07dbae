#pragma once

#include "server/ir/Aliases.h"
#include "server/ir/Positions.h"
#include "server/text/Lexer.h"

#include "mlir/AsmParser/AsmParserState.h"

namespace mlir {
class OpAsmParser;
struct OperationState;
} // namespace mlir

namespace irlens::ir {

/// What the parser knows when it comes to a run of ops, and what it needs of them later.
struct RunScope {
  struct Value {
    std::string_view name;
    /// As in `%pair#1`.
    unsigned number = 0;
    mlir::Value value;
    /// In the unit. Only for one that is `visible`.
    text::Offset definedAt = 0;
  };
  struct Label {
    std::string_view name;
    mlir::Block *block = nullptr;
    bool isEarlier = false;
  };

  std::vector<Aliases::Use> aliases;
  llvm::StringRef defaultDialect;
  /// The values and blocks that the run names and does not define.
  std::vector<Value> visible;
  std::vector<Label> labels;
  /// The results of the old run that ops behind it use.
  std::vector<Value> needed;
};

/// One parse of a run of ops, inside an op of ours that stands in for the text around them.
class StandIn {
public:
  /// `next` is the kind of token behind the run.
  StandIn(ParseSite &site, const RunScope &scope, std::string_view run, text::TokenKind next);
  /// For finding a syntax error: `run` goes on into the text behind it, and the parser fails at
  /// its end at the latest.
  StandIn(ParseSite &site, const RunScope &scope, std::string_view run);

  /// Where a span of `problems` is.
  std::optional<text::Offset> offsetInRun(text::Offset at) const;
  const RunScope::Value *visibleAt(text::Offset at) const;
  const RunScope::Value *neededAt(text::Offset at) const;

  std::vector<Problem> problems;
  /// The run is whole ops and nothing else, so any problem is with the names in it.
  bool isWellFormed = false;
  /// The parser got to the end of the stand-in's region.
  bool wasClosed = false;

  /// If it is well formed: the names of its ops' results, whether a value is used or needed that
  /// nothing defines, and what its ops are.
  std::vector<std::string_view> defined;
  bool lacksValue = false;
  bool hasOps = false;
  bool hasTerminator = false;

  /// If there are no problems. Offsets count from the start of the run.
  llvm::SmallVector<mlir::Operation *> ops;
  Positions positions;
  std::vector<DistinctAttributes::Use> distinctUses;
  /// What stands for each of the scope's `visible`, `labels` and `needed`.
  llvm::SmallVector<mlir::Value> visible;
  llvm::SmallVector<mlir::Block *> labels;
  llvm::SmallVector<mlir::Value> needed;

  /// Called by MLIR's parser for each op of ours.
  mlir::ParseResult parseOwnOp(mlir::OpAsmParser &parser, mlir::OperationState &op);
  const RunScope &scope;

private:
  StandIn(ParseSite &site, const RunScope &scope);
  text::Offset here() const { return text->size() - bodyStart; }
  llvm::SMLoc locationOf(text::Offset at) const;
  std::vector<text::Offset> spell(llvm::ArrayRef<RunScope::Value> values);
  void spellLabels(bool earlier);
  void appendRun(std::string_view run);
  void parse();
  mlir::Block *blockAt(text::Offset at) const;
  void gather();

  ParseInput input;
  std::string *text;
  std::size_t bodyStart;
  /// Offsets in the input's body.
  text::Span runSpan;
  text::Offset runLabelAt = 0;
  text::Offset lastOpAt = 0;
  std::vector<text::Offset> visibleNames;
  std::vector<text::Offset> neededNames;
  std::vector<text::Offset> labelNames;
  mlir::AsmParserState state;
  mlir::Block parsed;
};

} // namespace irlens::ir
