#include "server/features/fixes/InlineCall.h"

#include "passes/inlining/Legality.h"
#include "server/features/Reporting.h"
#include "server/features/fixes/InlineLocations.h"
#include "server/features/fixes/InlineSafety.h"
#include "server/features/fixes/InlineStack.h"

#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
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

Operation *functionAround(Operation *op) {
  return op->getParentOfType<mlir::FunctionOpInterface>();
}

/// A use above its definition means the next definition of that name, which a copy could change.
bool isInTextOrder(Snapshot &snapshot, Operation *call) {
  const text::Offset at = snapshot.span(call).begin;
  const auto isDefinedAbove = [&](Value operand) {
    const std::optional<Span> name = snapshot.span(operand);
    return name && name->begin < at;
  };
  return llvm::all_of(call->getOperands(), isDefinedAbove) &&
         llvm::all_of(call->getUsers(),
                      [&](Operation *user) { return snapshot.span(user).begin > at; });
}

/// The text of a callee's body, as it must read at one call.
class Splice {
public:
  Splice(Snapshot &snapshot, Rewriter &rewriter, Operation *call, Operation *callee)
      : snapshot(snapshot), rewriter(rewriter), call(call), caller(functionAround(call)),
        callee(callee), body(bodyOf(callee)), source(snapshot.source, snapshot.span(callee)),
        relocation(snapshot, call, caller, rewriter.excerpt(), callee, source),
        hoisted(opsForEntry(call, caller, callee)) {
    for (const auto [argument, operand] : llvm::zip(body.getArguments(), arguments()))
      renames[snapshot.name(argument)] = snapshot.name(operand);
  }

  void run() {
    if (!adaptOps())
      return;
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
    if (std::optional<text::Edit> aliases = relocation.definitions())
      rewriter.edit(aliases->span, std::move(aliases->text));

    const std::string text = hoistFrom(copied);
    const llvm::StringRef trimmed = llvm::StringRef(text).trim();
    if (trimmed.empty()) {
      rewriter.erase(call);
      return;
    }
    const Span place = snapshot.span(call);
    const Excerpt &lines = rewriter.excerpt();
    std::string spliced = lines.comments(place) +
                          reindent(trimmed, source.indent(first), lines.indent(place.begin)) + tail;
    // What follows the call on its line must not end up in a comment.
    if (endsWithComment(spliced) && !lines.endsLine(place.end))
      spliced += lines.lineEnd() + lines.indent(place.begin).str();
    rewriter.edit(place, std::move(spliced));
  }

private:
  mlir::OperandRange arguments() {
    return llvm::cast<mlir::CallOpInterface>(call).getArgOperands();
  }

  static bool endsWithComment(std::string_view text) {
    text::Lexer lexer(text);
    text::TokenKind last = text::TokenKind::end;
    for (text::Token token = lexer.next(); token.kind != text::TokenKind::end; token = lexer.next())
      last = token.kind;
    return last == text::TokenKind::comment;
  }

  /// False if an attribute that must change is not written where it can be changed.
  bool adaptOps() {
    bool isDone = true;
    body.walk([&](Operation *op) {
      if (!snapshot.isWritten(op) || (op->getParentOp() == callee && isReturn(*op)))
        return;
      edits.push_back(relocation.relocate(op));
      // `tail` promises to leave the allocas of the function alone, and now that is the caller.
      if (isTailCall(op) && !isTailCall(call))
        isDone &= dropTailMark(op);
      if (const std::string annotation = detachedLoopAnnotation(op); !annotation.empty())
        isDone &= setAttribute(op, "loop_annotation", annotation);
    });
    body.walk([&](mlir::Block *block) {
      for (const mlir::BlockArgument argument : block->getArguments())
        if (auto edit = block == &body.front() ? std::nullopt : relocation.relocate(argument))
          edits.push_back(std::move(*edit));
    });
    return isDone;
  }

  bool dropTailMark(Operation *op) {
    if (setAttribute(op, "TailCallKind", "#llvm.tailcallkind<none>"))
      return true;
    const std::vector<text::Token> tokens = source.codeTokens(snapshot.span(op));
    const auto mark = llvm::find_if(tokens, [](const auto &token) { return token.isWord("tail"); });
    if (mark != tokens.end())
      edits.push_back({{mark->offset, source.skipBlanks(mark->span().end)}, ""});
    return mark != tokens.end();
  }

  /// For one that is written `name = #alias` or `name = #dialect.attribute<...>`.
  bool setAttribute(Operation *op, std::string_view name, std::string value) {
    const std::vector<text::Token> tokens = source.codeTokens(snapshot.span(op));
    for (std::size_t first = 2; first + 1 < tokens.size(); ++first) {
      if (tokens[first].kind != text::TokenKind::attribute || !tokens[first - 1].is('=') ||
          llvm::StringRef(tokens[first - 2].text).trim('"') != llvm::StringRef(name))
        continue;
      std::size_t last = first;
      for (int depth = 0; last + 1 < tokens.size() && (depth > 0 || tokens[last + 1].is('<'));) {
        ++last;
        depth += static_cast<int>(tokens[last].is('<')) - static_cast<int>(tokens[last].is('>'));
      }
      edits.push_back({{tokens[first].offset, tokens[last].span().end}, std::move(value)});
      return true;
    }
    return false;
  }

  /// Sends the allocas to the caller's entry block, and gives the text that is left.
  std::string hoistFrom(Span copied) {
    // An insertion between two parts belongs to the first.
    const auto edited = [&](Span part) {
      const auto after = [&](text::Offset offset) {
        return llvm::partition_point(
            edits, [&](const text::Edit &edit) { return edit.span.end <= offset; });
      };
      return text::applyEdits(source.text(part), part.begin, {after(part.begin), after(part.end)});
    };
    std::string rest;
    for (Operation *op : hoisted) {
      const Span span = snapshot.span(op);
      rewriter.insertBefore(placeInEntry(caller), edited(span), source.indent(span.begin));
      const Span gap = source.withSpace(span);
      rest += edited({copied.begin, std::max(copied.begin, gap.begin)});
      copied.begin = std::min(gap.end, copied.end);
    }
    return rest + edited(copied);
  }

  /// A returned value takes the name of the call's result, so that its uses need no edit.
  void adoptResultNames() {
    for (const auto [result, returned] :
         llvm::zip(call->getResults(), body.front().back().getOperands())) {
      const std::string wanted = snapshot.name(result);
      const std::string name = snapshot.name(returned);
      if (!wanted.empty() && !llvm::StringRef(wanted).contains('#') &&
          !llvm::StringRef(name).contains('#') &&
          !llvm::is_contained(hoisted, returned.getDefiningOp()))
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
      if (const std::string location = relocation.relocate(&block.back()).text; !location.empty())
        branch += " " + llvm::StringRef(location).ltrim().str();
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
    std::ranges::stable_sort(edits, {}, &text::Edit::span);
  }

  Snapshot &snapshot;
  Rewriter &rewriter;
  Operation *call;
  Operation *caller;
  Operation *callee;
  mlir::Region &body;
  Excerpt source;
  Relocation relocation;
  llvm::SmallVector<Operation *> hoisted;
  /// From each name in the callee to its name in the caller.
  llvm::StringMap<std::string> renames;
  /// Both are edits of the callee's text.
  std::vector<text::Edit> returns;
  std::vector<text::Edit> edits;
};

} // namespace

/// If `op` is a call that a copy of its callee's text is proved to stand for, that callee.
static Operation *inlinableCallee(Snapshot &snapshot, Operation *op) {
  auto call = llvm::dyn_cast<mlir::CallOpInterface>(op);
  if (!call)
    return nullptr;
  passes::Program &program = snapshot.program(op);
  const auto name = llvm::dyn_cast_if_present<mlir::SymbolRefAttr>(call.getCallableForCallee());
  if (!name || passes::inlining::whyNotInlinable(program, call))
    return nullptr;
  auto callee = llvm::dyn_cast_if_present<mlir::FunctionOpInterface>(program.lookup(op, name).op);
  Operation *caller = functionAround(op);
  if (!callee || !caller)
    return nullptr;
  mlir::Region &body = bodyOf(callee);
  const bool canBeSpliced =
      llvm::all_of(body.getOps(), [&](Operation &inner) { return snapshot.isWritten(&inner); }) &&
      llvm::any_of(body.getOps(), isReturn) &&
      (isStraightLine(body) || !branchFor(callee).empty()) && isInTextOrder(snapshot, op);
  return canBeSpliced && keepsMeaningInCaller(snapshot, call, caller, callee) &&
                 canRelocate(op, caller, callee) && fitsInFrame(program, op, caller, callee)
             ? callee
             : nullptr;
}

static std::optional<passes::StepFailure> findInlinable(const FixScope &scope) {
  for (Operation *root : scope.unit.ops)
    root->walk([&](Operation *op) {
      if (Operation *callee = scope.wants(op) ? inlinableCallee(scope.snapshot, op) : nullptr)
        scope.add(op, callee);
    });
  return std::nullopt;
}

const FixType inlineCallFix{"inlineCall", Rewrite::inlineCall,
                            [](Snapshot & /*snapshot*/, const Fix &fix) {
                              return "Inline this call to " + mentionOf(fix.other);
                            },
                            /*titleOfAll=*/nullptr, findInlinable};

void inlineCall(Snapshot &snapshot, Rewriter &rewriter, Operation *call, Operation *callee) {
  Splice(snapshot, rewriter, call, callee).run();
}

} // namespace irlens::fixes
