#include "server/ir/PlainLocations.h"

#include "server/text/Lexer.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"

namespace irlens::ir {
namespace {

using text::TokenKind;

/// Some tokens, with their operands taken out.
struct Form {
  /// `S` stands for a string, `N` for a number, `L` for an alias of a location, `A` for another.
  llvm::SmallString<32> shape;
  llvm::StringRef string;
  llvm::SmallVector<unsigned, 2> numbers;
  llvm::SmallVector<mlir::Location, 2> locations;
  mlir::Attribute attribute;

  bool take(const text::Token &token, FindAlias findAlias) {
    const llvm::StringRef text = token.text;
    switch (token.kind) {
    case TokenKind::string:
      shape += 'S';
      string = text.drop_front();
      return string.consume_back("\"") &&
             llvm::all_of(string, [](char c) { return llvm::isPrint(c) && c != '\\'; });
    case TokenKind::number:
      shape += 'N';
      return !text.getAsInteger(10, numbers.emplace_back());
    case TokenKind::attribute:
      return takeAlias(findAlias(text));
    default:
      shape += text;
      return token.kind == TokenKind::punctuation ||
             llvm::is_contained({"loc", "fused", "callsite", "at"}, text);
    }
  }

  bool takeAlias(mlir::Attribute value) {
    const auto location = llvm::dyn_cast_if_present<mlir::LocationAttr>(value);
    shape += location ? 'L' : 'A';
    if (location)
      locations.push_back(location);
    else
      attribute = value;
    return static_cast<bool>(value);
  }
};

} // namespace

mlir::LocationAttr readPlainLocation(mlir::MLIRContext &context, std::string_view definition,
                                     FindAlias findAlias) {
  text::Lexer lexer(definition);
  const llvm::StringRef name = lexer.next().text;
  if (!name.starts_with("#loc") || name.contains('.') || findAlias(name))
    return {};
  Form form;
  for (text::Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next())
    if (!form.take(token, findAlias))
      return {};

  if (form.shape == "=loc(S:N:N)")
    return mlir::FileLineColLoc::get(&context, form.string, form.numbers[0], form.numbers[1]);
  if (form.shape == "=loc(fused<A>[L])")
    return mlir::FusedLoc::get(form.locations, form.attribute, &context);
  if (form.shape == "=loc(callsite(LatL))")
    return mlir::CallSiteLoc::get(form.locations[0], form.locations[1]);
  if (form.shape == "=loc(S(L))")
    return mlir::NameLoc::get(mlir::StringAttr::get(&context, form.string), form.locations[0]);
  return {};
}

} // namespace irlens::ir
