/// Colours by what the text says, and marks the ops that CSE would erase.

#include "protocol/Display.h"
#include "server/features/Features.h"
#include "server/features/Findings.h"
#include "server/text/Navigator.h"

namespace irlens {
namespace {

using text::TokenKind;

// Both enums are in the order of the legend.
constexpr const char *capability = R"({"range":true,"full":true,"legend":{
"tokenTypes":["keyword","function","variable","parameter","label","type","macro","property","number","string","comment"],
"tokenModifiers":["declaration","deprecated","dead","duplicate"]}})";
enum class Type : std::uint8_t {
  op,
  symbol,
  value,
  argument,
  block,
  type,
  attribute,
  property,
  number,
  string,
  comment
};
/// `deprecated` goes with the other two, since themes know it and strike the text through.
enum Modifier : std::uint8_t { declaration = 1, deprecated = 2, dead = 4, duplicate = 8 };

struct ErasedOp {
  text::Span span;
  std::uint32_t modifiers = 0;
};

bool isBuiltinType(std::string_view word) {
  static constexpr std::string_view named[] = {"complex", "index", "memref", "none",
                                               "tensor",  "tuple", "vector"};
  static constexpr std::string_view sized[] = {"i", "si", "ui", "f", "bf", "tf"};
  const std::size_t digit = word.find_first_of("0123456789");
  return digit == std::string_view::npos ? llvm::is_contained(named, word)
                                         : llvm::is_contained(sized, word.substr(0, digit));
}

std::optional<Type> typeOf(const text::Token &token, const text::Token &next) {
  switch (token.kind) {
  case TokenKind::word:
    if (next.is('='))
      return Type::property;
    return isBuiltinType(token.text) ? std::optional(Type::type) : std::nullopt;
  case TokenKind::number:
    return Type::number;
  case TokenKind::string:
    return Type::string;
  case TokenKind::value:
    return Type::value;
  case TokenKind::block:
    return Type::block;
  case TokenKind::symbol:
    return Type::symbol;
  case TokenKind::attribute:
    return Type::attribute;
  case TokenKind::type:
    return Type::type;
  case TokenKind::comment:
    return Type::comment;
  default:
    return std::nullopt;
  }
}

class Painter {
public:
  Painter(const View &view, text::Span selection, std::vector<ErasedOp> erased)
      : view(view), selection(selection), erased(std::move(erased)) {}

  void paint(const text::Piece &piece) {
    const text::Offset start = view.source.start(piece);
    const text::UnitIndex &index = navigator.index(*piece.unit);
    std::size_t from = 0;
    if (selection.begin > start)
      from = piece.text.find_last_of("\r\n", selection.begin - start) + 1;
    text::Lexer lexer(piece.text, from);
    text::Token token = lexer.next();
    while (token.kind != TokenKind::end && start + token.offset < selection.end) {
      const text::Token next = lexer.next();
      const text::Span span = token.span().shifted(start);
      if (span.end > selection.begin && token.kind != TokenKind::punctuation)
        paint(span, typeOf(token, next), index);
      token = next;
    }
  }

  protocol::SemanticTokens tokens;

private:
  void paint(text::Span span, std::optional<Type> type, const text::UnitIndex &index) {
    std::uint32_t modifiers = erasure(span.begin);
    const text::Scopes &scopes = *index.scopes;
    if (type != Type::number && type != Type::comment) {
      const text::NameRef name{&index, scopes.nameAt(span.begin - index.base)};
      if (name && name.span() == span) {
        modifiers |= name->role == text::Name::Role::use ? 0 : declaration;
        if (name->definition != text::noId &&
            scopes.names[name->definition].role == text::Name::Role::argument)
          type = Type::argument;
      } else if (const text::OpRef op{&index, scopes.opAt(span.begin - index.base)};
                 op && op.nameSpan().begin == span.begin) {
        type = Type::op;
      }
    }
    if (type)
      add(span, *type, type == Type::comment ? 0 : modifiers);
  }

  std::uint32_t erasure(text::Offset offset) {
    while (nextErased < erased.size() && erased[nextErased].span.end <= offset)
      ++nextErased;
    return nextErased < erased.size() && erased[nextErased].span.contains(offset)
               ? erased[nextErased].modifiers
               : 0;
  }

  void add(text::Span span, Type type, std::uint32_t modifiers) {
    const auto [start, end] = view.range(span);
    if (start.line != end.line)
      return;
    tokens.data.insert(
        tokens.data.end(),
        {start.line - last.line, start.character - (start.line == last.line ? last.character : 0),
         end.character - start.character, static_cast<std::uint32_t>(type), modifiers});
    last = start;
  }

  const View &view;
  text::Navigator navigator{view.source};
  text::Span selection;
  std::vector<ErasedOp> erased;
  std::size_t nextErased = 0;
  protocol::Position last;
};

protocol::SemanticTokens semanticTokens(Snapshot &snapshot, const protocol::QueryParams &params) {
  std::vector<ErasedOp> erased;
  const protocol::FindingsParams wanted{params, std::vector<std::string>{"cse"},
                                        protocol::Importance::remark};
  for (const protocol::Finding &finding : collectFindings(snapshot, wanted).findings)
    if (finding.unnecessary)
      erased.push_back({snapshot.span(finding.range),
                        std::uint32_t{deprecated} | (finding.code == "dead" ? dead : duplicate)});

  const text::Span selection = snapshot.selection(params.range);
  Painter painter(snapshot, selection, std::move(erased));
  const auto pieces = snapshot.source.pieces();
  const std::size_t last = snapshot.source.pieceAt(selection.end).index;
  for (std::size_t index = snapshot.source.pieceAt(selection.begin).index; index <= last; ++index)
    painter.paint(*pieces[index]);
  return std::move(painter.tokens);
}

} // namespace

void addSemanticTokens(MethodTable &methods) {
  methods.add("textDocument/semanticTokens/full", Lane::analyser, semanticTokens);
  methods.add("textDocument/semanticTokens/range", Lane::analyser, semanticTokens);
  methods.offer("semanticTokensProvider", capability);
}

} // namespace irlens
