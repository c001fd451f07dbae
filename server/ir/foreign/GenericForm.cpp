#include "server/ir/foreign/GenericForm.h"

#include "server/ir/Parse.h"
#include "server/ir/foreign/DialectUse.h"
#include "server/text/NameSyntax.h"

#include "mlir/Parser/Parser.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

namespace irlens::ir {
namespace {

using llvm::StringRef;
using text::Token;
using text::TokenKind;

/// Makes a name one of an unknown dialect.
constexpr std::string_view disguise = "foreign_";

/// Changes no line's number.
class Respeller {
public:
  Respeller(mlir::MLIRContext &context, const llvm::StringSet<> &disguised)
      : registry(context.getDialectRegistry()), disguised(disguised) {}

  std::string respell(std::string_view printed) {
    std::string out;
    out.reserve(printed.size());
    copy(printed, out, /*expands=*/false);
    return out;
  }

private:
  /// Gives whether there was something foreign. MLIR keeps the body of an opaque type as text, in
  /// which an alias would mean something else in each output, so there aliases are expanded.
  bool copy(std::string_view text, std::string &out, bool expands) {
    bool sawForeign = false;
    std::size_t copied = 0;
    const auto replace = [&](text::Span span, std::string_view with) {
      (out += text.substr(copied, span.begin - copied)) += with;
      copied = span.end;
    };
    text::Lexer lexer(text);
    for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
      const std::string_view rest = text.substr(token.span().end);
      const bool isName = text::isAliasName(token);
      const bool isDisguised =
          (isName || (token.kind == TokenKind::string && rest.starts_with('('))) &&
          disguised.contains(token.text);
      if (isDisguised && !expands)
        replace({token.offset + 1, token.offset + 1}, disguise);
      const std::string_view dialect = isName ? text::dialectOf(token, rest) : "";
      const bool isForeign = isName && (isDisguised || isUnknownDialect(dialect, registry));
      sawForeign = sawForeign || isForeign;
      if (isName && dialect.empty()) {
        if (!expands && token.startsLine && rest.starts_with(" = ")) {
          aliases[token.text] = StringRef(rest).drop_front(3).split('\n').first;
        } else if (const auto alias = aliases.find(token.text); expands && alias != aliases.end()) {
          replace(token.span(), "");
          sawForeign = copy(alias->second, out, expands) || sawForeign;
        }
      } else if (!expands && rest.starts_with('<') && (isForeign || asksForInterfaces(token))) {
        const text::Span body{token.span().end, skipBody(lexer)};
        std::string expanded;
        if (!copy(text.substr(body.begin, body.size()), expanded, /*expands=*/true) && !isForeign)
          lexer = text::Lexer(text, body.begin);
        else if (isForeign)
          replace(body, expanded);
        else
          replace({token.offset, body.end}, "!foreign<" + std::string(token.text) + expanded + ">");
      }
    }
    out += text.substr(copied);
    return sawForeign;
  }

  /// These types take no opaque type or attribute, and so become opaque as a whole.
  static bool asksForInterfaces(const Token &token) {
    return token.isWord("memref") || token.isWord("vector") || token.isWord("complex");
  }

  static text::Offset skipBody(text::Lexer &lexer) {
    Token token;
    int depth = 0;
    do {
      token = lexer.next();
      depth += static_cast<int>(token.is('<')) - static_cast<int>(token.is('>'));
    } while (depth > 0 && token.kind != TokenKind::end);
    return token.span().end;
  }

  const mlir::DialectRegistry &registry;
  const llvm::StringSet<> &disguised;
  llvm::StringMap<std::string_view> aliases;
};

/// The last upstream op, type or attribute that is named up to a place, on its line.
std::string blameAt(StringRef text, mlir::FileLineColLoc place,
                    const mlir::DialectRegistry &registry) {
  for (unsigned line = 1; line < place.getLine(); ++line)
    text = text.split('\n').second;
  const std::string_view line = text.split('\n').first;
  std::string_view blamed;
  text::Lexer lexer(line);
  for (Token token = lexer.next();
       token.kind != TokenKind::end && (token.offset < place.getColumn() || blamed.empty());
       token = lexer.next()) {
    const std::string_view rest = line.substr(token.span().end);
    std::string_view dialect;
    if (text::isAliasName(token))
      dialect = text::dialectOf(token, rest);
    else if (token.kind == TokenKind::string && rest.starts_with('('))
      dialect = text::dialectAt(text::opName(token));
    if (!dialect.empty() && !isUnknownDialect(dialect, registry))
      blamed = token.text;
  }
  return std::string(blamed);
}

void rejectWithKin(mlir::Operation *op, llvm::DenseSet<mlir::Operation *> &foreign) {
  if (!foreign.insert(op).second || !op->isRegistered())
    return;
  // The ops of a dialect rely on what their parents are, and on what their terminators are.
  for (mlir::Region &region : op->getRegions())
    for (mlir::Operation &child : region.getOps())
      if (child.getDialect() == op->getDialect())
        rejectWithKin(&child, foreign);
  if (op->hasTrait<mlir::OpTrait::IsTerminator>() &&
      op->getParentOp()->getDialect() == op->getDialect())
    rejectWithKin(op->getParentOp(), foreign);
}

} // namespace

llvm::Expected<mlir::OwningOpRef<mlir::Operation *>> parseGenericForm(mlir::MLIRContext &context,
                                                                      std::string_view printed) {
  constexpr std::size_t mostDisguises = 100;
  llvm::StringSet<> disguised;
  while (true) {
    const std::string text = Respeller(context, disguised).respell(printed);
    mlir::FallbackAsmResourceMap otherResources;
    const mlir::ParserConfig config(&context, /*verifyAfterParse=*/false, &otherResources);
    mlir::Block block;
    bool isParsed = false;
    const std::vector<mlir::Diagnostic> said = diagnosticsOf(context, [&] {
      isParsed = mlir::succeeded(mlir::parseSourceString(text, &block, config));
    });
    if (isParsed && llvm::hasSingleElement(block)) {
      mlir::Operation *root = &block.front();
      root->remove();
      return mlir::OwningOpRef<mlir::Operation *>(root);
    }
    if (said.empty())
      return llvm::createStringError("it is not one module");
    const auto place = llvm::dyn_cast<mlir::FileLineColLoc>(said.front().getLocation());
    const std::string blamed = place ? blameAt(text, place, context.getDialectRegistry()) : "";
    if (blamed.empty() || !disguised.insert(blamed).second || disguised.size() > mostDisguises)
      return llvm::createStringError(said.front().str());
  }
}

void findForeignOps(mlir::Operation *root, llvm::DenseSet<mlir::Operation *> &foreign) {
  const mlir::ScopedDiagnosticHandler quiet(root->getContext(), [](mlir::Diagnostic &) {});
  // In the verifier's order, since the second check relies on the first.
  root->walk([&](mlir::Operation *op, const mlir::WalkStage &stage) {
    const std::optional<mlir::RegisteredOperationName> name = op->getRegisteredInfo();
    const auto isWhole = [&](mlir::Region &region) {
      return llvm::none_of(region.getOps(), [&](mlir::Operation &child) {
        return child.isRegistered() && child.getDialect() == op->getDialect() &&
               foreign.contains(&child);
      });
    };
    if (foreign.contains(op))
      return;
    if (!name || (stage.isBeforeAllRegions() && mlir::failed(name->verifyInvariants(op))) ||
        (stage.isAfterAllRegions() && llvm::all_of(op->getRegions(), isWhole) &&
         mlir::failed(name->verifyRegionInvariants(op))))
      rejectWithKin(op, foreign);
  });
}

std::vector<mlir::Operation *> inPreOrder(mlir::Operation *root) {
  std::vector<mlir::Operation *> ops;
  root->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) { ops.push_back(op); });
  return ops;
}

} // namespace irlens::ir
