#include "server/ir/CarryOver.h"

#include "server/text/Lexer.h"

#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/BuiltinTypeInterfaces.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/DialectResourceBlobManager.h"

#include <mutex>

namespace irlens::ir {
namespace {

thread_local CarryOver *current = nullptr;
std::mutex resourcesMutex;
/// As long as `distinct`.
constexpr std::string_view prefix = "#irlens<";

/// `#irlens<3>` and `!irlens<3>` are entries of the current `CarryOver`; `#irlens<+3, attribute>`
/// is a distinct attribute, and `#irlens<*name>` a resource.
class CarryOverDialect : public mlir::Dialect {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CarryOverDialect)
  explicit CarryOverDialect(mlir::MLIRContext *context)
      : Dialect(getDialectNamespace(), context, mlir::TypeID::get<CarryOverDialect>()) {}
  static constexpr llvm::StringLiteral getDialectNamespace() { return "irlens"; }

  mlir::Attribute parseAttribute(mlir::DialectAsmParser &parser, mlir::Type type) const override {
    if (!current)
      return Dialect::parseAttribute(parser, type);
    if (mlir::succeeded(parser.parseOptionalPlus()))
      return parseDistinct(parser);
    if (mlir::succeeded(parser.parseOptionalStar()))
      return parseResource(parser, type);
    return parseEntry(parser, current->attributes);
  }

  mlir::Type parseType(mlir::DialectAsmParser &parser) const override {
    return current ? parseEntry(parser, current->types) : Dialect::parseType(parser);
  }

private:
  template <typename Entry>
  static Entry parseEntry(mlir::DialectAsmParser &parser, const std::vector<Entry> &entries) {
    std::size_t index = 0;
    if (!parser.getFullSymbolSpec().getAsInteger(10, index) && index < entries.size())
      return entries[index];
    parser.emitError(parser.getNameLoc(), "the dialect name 'irlens' is reserved");
    return {};
  }

  mlir::Attribute parseDistinct(mlir::DialectAsmParser &parser) const {
    std::uint64_t id = 0;
    mlir::Attribute referenced = mlir::UnitAttr::get(getContext());
    if (parser.parseInteger(id) || parser.parseComma())
      return {};
    if (mlir::failed(parser.parseOptionalGreater()) &&
        (parser.parseAttribute(referenced) || parser.parseGreater()))
      return {};
    // The parser counts a dialect's attribute from behind its `<`.
    const char *start = parser.getNameLoc().getPointer() - prefix.size();
    current->distinctUses.push_back({start, {id, referenced}});
    return current->distinct.get(id, referenced);
  }

  mlir::Attribute parseResource(mlir::DialectAsmParser &parser, mlir::Type type) const {
    std::string name;
    if (parser.parseKeywordOrString(&name) || parser.parseGreater())
      return {};
    const auto shaped = llvm::dyn_cast_or_null<mlir::ShapedType>(type);
    if (!shaped) {
      parser.emitError(parser.getNameLoc(), "`dense_resource` needs a shaped type");
      return {};
    }
    using Handle = mlir::DenseResourceElementsHandle;
    auto &resources = Handle::getManagerInterface(getContext());
    const std::scoped_lock lock(resourcesMutex);
    auto *entry = resources.getBlobManager().lookup(name);
    return mlir::DenseResourceElementsAttr::get(
        shaped, entry ? Handle(entry, getContext()->getLoadedDialect<mlir::BuiltinDialect>())
                      : resources.insert(name));
  }
};

void overwrite(std::string &text, const text::Token &token, std::string_view with) {
  std::fill_n(text.data() + token.offset, token.text.size(), ' ');
  with.copy(text.data() + token.offset, with.size());
}

} // namespace

void CarryOver::load(mlir::MLIRContext &context) {
  if (!context.getLoadedDialect<CarryOverDialect>())
    context.loadDialect<CarryOverDialect>();
}

CarryOver::CarryOver(mlir::MLIRContext &context, DistinctAttributes &distinct)
    : distinct(distinct) {
  load(context);
  current = this;
}

CarryOver::~CarryOver() { current = nullptr; }

void CarryOver::spell(std::string &out, mlir::Attribute attribute) {
  ((out += prefix) += std::to_string(attributes.size())) += '>';
  attributes.push_back(attribute);
}

void CarryOver::spell(std::string &out, mlir::Type type) {
  ((out += "!irlens<") += std::to_string(types.size())) += '>';
  types.push_back(type);
}

void CarryOver::respell(std::string &text, std::size_t offset) {
  text::Lexer lexer(text, offset);
  for (text::Token token = lexer.next(); token.kind != text::TokenKind::end; token = lexer.next()) {
    const bool isResource = token.isWord("dense_resource");
    if (!isResource && !token.isWord("distinct"))
      continue;
    text::Lexer ahead = lexer;
    const text::Token open = ahead.nextCode();
    const text::Token id = ahead.nextCode();
    const text::Token close = ahead.nextCode();
    const text::Token angle = ahead.nextCode();
    if (isResource && open.is('<')) {
      overwrite(text, token, prefix);
      overwrite(text, open, "*");
    } else if (!isResource && open.is('[') && id.kind == text::TokenKind::number && close.is(']') &&
               angle.is('<')) {
      overwrite(text, token, prefix);
      overwrite(text, open, "+");
      overwrite(text, close, ",");
      overwrite(text, angle, " ");
    }
  }
}

} // namespace irlens::ir
