#include "server/features/fixes/InlineCall.h"

#include "passes/inlining/Legality.h"

#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

namespace irlens::fixes {
namespace {

using mlir::Operation;
using mlir::Value;
using text::Span;

mlir::Region &bodyOf(Operation *callee) {
  return *llvm::cast<mlir::CallableOpInterface>(callee).getCallableRegion();
}

bool isReturn(Operation &op) {
  return op.hasTrait<mlir::OpTrait::ReturnLike>() && op.getNumSuccessors() == 0;
}

bool isStraightLine(mlir::Region &body) {
  return body.hasOneBlock() && isReturn(body.front().back());
}

/// What a return becomes when the body has several blocks; empty for any other dialect.
llvm::StringRef branchFor(Operation *callee) {
  return llvm::StringSwitch<llvm::StringRef>(callee->getName().getDialectNamespace())
      .Case("func", "cf.br")
      .Case("llvm", "llvm.br")
      .Default("");
}

/// LLVM's inliner copies an argument that is passed by value, and makes new alias scopes and
/// access groups for each copy of a body. Text that did neither would mean something else.
bool needsMoreThanACopy(mlir::CallOpInterface call, mlir::CallableOpInterface callee) {
  for (const mlir::ArrayAttr arguments : {call.getArgAttrsAttr(), callee.getArgAttrsAttr()})
    for (const mlir::Attribute argument :
         arguments ? arguments.getValue() : llvm::ArrayRef<mlir::Attribute>())
      for (const llvm::StringRef name : {"llvm.byval", "llvm.inalloca", "llvm.preallocated"})
        if (llvm::cast<mlir::DictionaryAttr>(argument).contains(name))
          return true;
  const auto check = [](Operation *op) {
    const bool hasScopes = op->getAttr("alias_scopes") || op->getAttr("noalias_scopes") ||
                           op->getAttr("access_groups");
    return hasScopes ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  };
  return callee.getCallableRegion()->walk(check).wasInterrupted();
}

/// The text of a callee's body, as it must read at one call.
class Splice {
public:
  Splice(Snapshot &snapshot, Rewriter &rewriter, Operation *call, Operation *callee)
      : snapshot(snapshot), rewriter(rewriter), call(call), callee(callee), body(bodyOf(callee)),
        source(snapshot.source, snapshot.span(callee)) {
    for (const auto [argument, operand] : llvm::zip(body.getArguments(), arguments()))
      renames[snapshot.name(argument)] = snapshot.name(operand);
  }

  void run() {
    const Span place = snapshot.span(call);
    const Excerpt &lines = rewriter.excerpt();
    const text::Offset first = snapshot.span(&body.front().front()).begin;
    Span copied{first, snapshot.span(&body.back().back()).end};
    if (source.startsLine(first))
      copied.begin = source.startOfComments(first);
    if (isStraightLine(body)) {
      copied.end = snapshot.span(&body.front().back()).begin;
      adoptResultNames();
    }
    claimNames(copied);
    std::string tail;
    if (isStraightLine(body))
      forwardResults();
    else
      tail = continuation();
    respell(copied);

    const std::string text = text::applyEdits(source.text(copied), copied.begin, edits);
    const llvm::StringRef trimmed = llvm::StringRef(text).trim();
    if (trimmed.empty()) {
      rewriter.erase(call);
      return;
    }
    std::string spliced = reindent(trimmed, source.indent(first), lines.indent(place.begin)) + tail;
    // What follows the call on its line must not end up in a comment.
    if (lastIsComment && !lines.endsLine(place.end))
      spliced += lines.lineEnd() + lines.indent(place.begin).str();
    rewriter.edit(place, std::move(spliced));
  }

private:
  mlir::OperandRange arguments() {
    return llvm::cast<mlir::CallOpInterface>(call).getArgOperands();
  }

  /// A returned value takes the name of the call's result, so that its uses need no edit.
  void adoptResultNames() {
    for (const auto [result, returned] :
         llvm::zip(call->getResults(), body.front().back().getOperands())) {
      const std::string wanted = snapshot.name(result);
      const std::string name = snapshot.name(returned);
      if (!wanted.empty() && !llvm::StringRef(wanted).contains('#') &&
          !llvm::StringRef(name).contains('#'))
        renames.try_emplace(name, wanted);
    }
  }

  /// Names that are free go first, so that no new name displaces one of them.
  void claimNames(Span copied) {
    Names &names = rewriter.names();
    for (const bool onlyFree : {true, false})
      source.forEachToken(copied, [&](const text::Token &token) {
        const llvm::StringRef name = splitUse(token.text).first;
        if (isLocalName(token) && !renames.contains(name) &&
            (!onlyFree || names.definitions(name) == 0))
          renames[name] = names.claim(name);
      });
  }

  static bool isLocalName(const text::Token &token) {
    return token.kind == text::TokenKind::value || token.kind == text::TokenKind::block;
  }

  std::string renamed(llvm::StringRef use) const {
    const auto [name, number] = splitUse(use);
    const std::string fresh = renames.lookup(name);
    return use.contains('#') && !llvm::StringRef(fresh).contains('#')
               ? fresh + "#" + std::to_string(number)
               : fresh;
  }

  void forwardResults() {
    for (const auto [result, returned] :
         llvm::zip(call->getResults(), body.front().back().getOperands())) {
      if (const auto argument = llvm::dyn_cast<mlir::BlockArgument>(returned))
        rewriter.replace(result, arguments()[argument.getArgNumber()]);
      else
        rewriter.replace(result, renamed(snapshot.name(returned)));
    }
  }

  static std::string typeOf(Value value) {
    std::string text;
    llvm::raw_string_ostream(text) << value.getType();
    return text;
  }

  /// Turns each return into a branch, and gives the label of the block that they lead to.
  std::string continuation() {
    const std::string label = rewriter.names().claim("^returned");
    for (mlir::Block &block : body) {
      if (!isReturn(block.back()))
        continue;
      std::string branch = branchFor(callee).str() + " " + label;
      if (const mlir::OperandRange values = block.back().getOperands(); !values.empty()) {
        const auto nameOf = [&](Value value) { return renamed(snapshot.name(value)); };
        branch += "(" + llvm::join(llvm::map_to_vector(values, nameOf), ", ") + " : " +
                  llvm::join(llvm::map_to_vector(values, typeOf), ", ") + ")";
      }
      returns.push_back({snapshot.span(&block.back()), std::move(branch)});
    }

    std::vector<std::string> parameters;
    for (const Value result : call->getResults()) {
      std::string name = snapshot.name(result);
      if (name.empty() || llvm::StringRef(name).contains('#')) {
        name = rewriter.names().claim(name.empty() ? "%unused" : splitUse(name).first);
        rewriter.replace(result, name);
      }
      parameters.push_back(name + ": " + typeOf(result));
    }
    const Excerpt &lines = rewriter.excerpt();
    return lines.lineEnd() + lines.indent(snapshot.span(call->getParentOp()).begin).str() + label +
           (parameters.empty() ? "" : "(" + llvm::join(parameters, ", ") + ")") + ":";
  }

  void respell(Span copied) {
    auto nextReturn = returns.begin();
    source.forEachToken(copied, [&](const text::Token &token) {
      lastIsComment = token.kind == text::TokenKind::comment;
      while (nextReturn != returns.end() && nextReturn->span.end <= token.offset)
        ++nextReturn;
      if (isLocalName(token) &&
          (nextReturn == returns.end() || !nextReturn->span.contains(token.offset)))
        edits.push_back({token.span(), renamed(token.text)});
    });
    // Directly inside `func.func`, and nowhere else, `call` is short for `func.call`.
    if (call->getParentOp()->getName() != callee->getName())
      for (Operation &op : body.getOps())
        if (const Span name = snapshot.nameSpan(&op);
            !isReturn(op) && !source.text(name).starts_with("\""))
          edits.push_back({name, op.getName().getStringRef().str()});
    llvm::append_range(edits, returns);
    normalise(edits);
  }

  Snapshot &snapshot;
  Rewriter &rewriter;
  Operation *call;
  Operation *callee;
  mlir::Region &body;
  Excerpt source;
  /// From each name in the callee to its name in the caller.
  llvm::StringMap<std::string> renames;
  /// Both are edits of the callee's text.
  std::vector<text::Edit> returns;
  std::vector<text::Edit> edits;
  bool lastIsComment = false;
};

} // namespace

Operation *inlinableCallee(Snapshot &snapshot, Operation *op) {
  auto call = llvm::dyn_cast<mlir::CallOpInterface>(op);
  if (!call)
    return nullptr;
  passes::Program &program = snapshot.program(op);
  const auto name = llvm::dyn_cast_if_present<mlir::SymbolRefAttr>(call.getCallableForCallee());
  if (!name || passes::inlining::whyNotInlinable(program, call))
    return nullptr;
  auto callee = llvm::dyn_cast_if_present<mlir::CallableOpInterface>(program.lookup(op, name).op);
  if (!callee || needsMoreThanACopy(call, callee))
    return nullptr;
  mlir::Region &body = bodyOf(callee);
  const bool isAllWritten =
      llvm::all_of(body.getOps(), [&](Operation &inner) { return snapshot.isWritten(&inner); });
  return isAllWritten && (isStraightLine(body) || !branchFor(callee).empty()) ? callee : nullptr;
}

void inlineCall(Snapshot &snapshot, Rewriter &rewriter, Operation *call, Operation *callee) {
  Splice(snapshot, rewriter, call, callee).run();
}

} // namespace irlens::fixes
