/// The completions that only MLIR knows: dialects, ops, keywords, and the types of values.

#include "server/features/editor/Completer.h"
#include "server/ir/Snapshot.h"

#include "mlir/AsmParser/CodeComplete.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/MLIRContext.h"
#include "mlir/IR/OperationSupport.h"

namespace irlens {
namespace {

using protocol::CompletionKind;
using Rank = Completer::Rank;
using text::TokenKind;

/// What may stand at the cursor.
struct Expectation {
  bool op = false;
  bool type = false;
  bool attribute = false;
  /// The parser reached the cursor.
  bool isKnown = false;
};

void addOps(Completer &completer, mlir::MLIRContext &context, llvm::StringRef dialect) {
  if (dialect == "irlens" || !context.getOrLoadDialect(dialect))
    return;
  for (const mlir::RegisteredOperationName op : context.getRegisteredOperations())
    if (op.getDialectNamespace() == dialect)
      completer.add(op.stripDialect().str(), CompletionKind::field, Rank::usual, "operation");
}

void addDialects(Completer &completer, mlir::MLIRContext &context, const std::string &sigil = {}) {
  for (const llvm::StringRef dialect : context.getAvailableDialects())
    completer.add(sigil + dialect.str(), CompletionKind::module, Rank::dialect, "dialect");
  for (const mlir::Dialect *dialect : context.getLoadedDialects())
    completer.add(sigil + dialect->getNamespace().str(), CompletionKind::module, Rank::dialect,
                  "dialect");
}

class CompletionListener : public mlir::AsmParserCodeCompleteContext {
public:
  CompletionListener(const char *cursor, mlir::MLIRContext &context, Completer &completer,
                     Expectation &expected)
      : AsmParserCodeCompleteContext(llvm::SMLoc::getFromPointer(cursor)), context(context),
        completer(completer), expected(expected) {}

  void completeDialectName(llvm::StringRef /*prefix*/) override {
    expected.op = expected.isKnown = true;
  }
  /// The default dialect of the region, whose ops need no prefix.
  void completeOperationName(llvm::StringRef dialect) override {
    if (completer.kind != TokenKind::value)
      addOps(completer, context, dialect);
  }
  void appendSSAValueCompletion(llvm::StringRef name, std::string type) override {
    expected.isKnown = true;
    if (completer.kind == TokenKind::value || completer.kind == TokenKind::end)
      completer.add(name.str(), CompletionKind::variable, Rank::usual, type);
  }
  void appendBlockCompletion(llvm::StringRef name) override {
    expected.isKnown = true;
    completer.add(name.str(), CompletionKind::reference, Rank::usual);
  }
  void completeExpectedTokens(llvm::ArrayRef<llvm::StringRef> tokens, bool optional) override {
    expected.isKnown |= !optional;
    if (completer.kind == TokenKind::word || completer.kind == TokenKind::end)
      for (const llvm::StringRef token : tokens)
        completer.add(token.str(), CompletionKind::keyword, Rank::expected,
                      optional ? "optional" : "");
  }
  // The parser is given only the aliases that the unit uses already, so they come from the text.
  void completeAttribute(const llvm::StringMap<mlir::Attribute> & /*aliases*/) override {
    expected.attribute = expected.isKnown = true;
  }
  void completeType(const llvm::StringMap<mlir::Type> & /*aliases*/) override {
    expected.type = expected.isKnown = true;
  }
  void completeDialectAttributeOrAlias(const llvm::StringMap<mlir::Attribute> &aliases) override {
    completeAttribute(aliases);
  }
  void completeDialectTypeOrAlias(const llvm::StringMap<mlir::Type> &aliases) override {
    completeType(aliases);
  }

private:
  mlir::MLIRContext &context;
  Completer &completer;
  Expectation &expected;
};

void addExpected(Completer &completer, mlir::MLIRContext &context, Expectation expected) {
  // An error above the cursor stops the parser short of it.
  if (!expected.isKnown) {
    expected.op = completer.previous.empty() || completer.previous == "=";
    expected.type = completer.previous == ":" || completer.previous == "->";
  }
  if (expected.op)
    addDialects(completer, context);
  if (completer.kind == TokenKind::string)
    return;
  if (expected.attribute) {
    for (const char *name : {"affine_map", "affine_set", "array", "dense", "dense_resource",
                             "distinct", "false", "loc", "sparse", "strided", "true", "unit"})
      completer.add(name, CompletionKind::value, Rank::usual, "attribute");
    completer.addAliases('#');
    addDialects(completer, context, "#");
  }
  if (expected.type) {
    for (const char *name :
         {"i1",   "i8",     "i16",    "i32",    "i64",     "si8",  "si32", "ui8",
          "ui32", "index",  "f16",    "bf16",   "f32",     "f64",  "f80",  "f128",
          "none", "memref", "tensor", "vector", "complex", "tuple"})
      completer.add(name, CompletionKind::class_, Rank::usual, "type");
    // Editors match loosely, so Enter would make `i64` of an `i4` that was not listed.
    for (const char *sign : {"i", "si", "ui"})
      for (int width = 0; width <= 64; ++width)
        completer.add(sign + std::to_string(width), CompletionKind::class_, Rank::rare, "type");
    completer.addAliases('!');
    addDialects(completer, context, "!");
  }
}

} // namespace

protocol::CompletionList completeWithParser(Snapshot &snapshot,
                                            const protocol::PositionParams &params) {
  Completer completer(snapshot, params.position);
  completer.addNames();
  const text::Unit &unit = *snapshot.source.pieceAt(completer.start).unit;
  mlir::MLIRContext &context = snapshot.program(*unit.chunk).context();
  const std::size_t quote = completer.kind == TokenKind::string ? 1 : 0;
  const std::size_t dot = completer.typed.find('.');
  if (completer.kind == TokenKind::attribute || completer.kind == TokenKind::type) {
    if (dot == std::string::npos)
      addDialects(completer, context);
  } else if (const std::optional<std::string> dialect = completer.keepDialect()) {
    addOps(completer, context, *dialect);
  } else {
    Expectation expected;
    snapshot.complete(completer.start + quote, [&](const char *cursor, mlir::MLIRContext &parsing) {
      return std::make_unique<CompletionListener>(cursor, parsing, completer, expected);
    });
    if (completer.kind != TokenKind::value)
      addExpected(completer, context, expected);
  }
  return completer.finish();
}

} // namespace irlens
