#include "server/features/pipeline/ReproducerResource.h"

#include "server/text/Lexer.h"

namespace irlens::pipeline {

static bool isKey(const text::Token &token, std::string_view key) {
  return token.isWord(key) ||
         (token.kind == text::TokenKind::string && text::unquote(token.text) == key);
}

static void addResources(const text::Source &source, const text::Piece &piece,
                         std::vector<ReproducerResource> &found) {
  if (piece.shape.kind != text::PieceKind::metadata ||
      piece.text.find(reproducerKey) == std::string::npos)
    return;
  text::Lexer lexer(piece.text);
  std::optional<text::Span> key;
  for (text::Token token = lexer.nextCode(); token.kind != text::TokenKind::end;
       token = lexer.nextCode()) {
    if (isKey(token, reproducerKey))
      key = token.span().shifted(source.start(piece));
    else if (token.is('}'))
      key.reset();
    else if (key && isKey(token, "pipeline") && lexer.nextCode().is(':'))
      if (const text::Token value = lexer.nextCode(); value.kind == text::TokenKind::string)
        found.push_back({*key, text::unquote(value.text)});
  }
}

std::vector<ReproducerResource> reproducerResources(const text::Source &source) {
  std::vector<ReproducerResource> found;
  for (const auto &piece : source.pieces())
    addResources(source, *piece, found);
  return found;
}

std::optional<std::string> reproducerPipeline(const text::Source &source, text::Span extent) {
  std::vector<ReproducerResource> found;
  for (const auto &piece : source.pieces().subspan(source.pieceAt(extent.begin).index)) {
    if (source.start(*piece) >= extent.end)
      break;
    addResources(source, *piece, found);
    if (!found.empty())
      return found.front().pipeline;
  }
  return std::nullopt;
}

} // namespace irlens::pipeline
