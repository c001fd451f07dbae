#include "server/ir/ParseSite.h"

#include "server/ir/UnitText.h"
#include "server/text/NameSyntax.h"
#include "server/text/PieceMetrics.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

namespace irlens::ir {

static std::optional<Problem> refuseEncoding(std::string_view text, text::Offset start) {
  const auto *begin = reinterpret_cast<const llvm::UTF8 *>(text.data());
  const llvm::UTF8 *at = begin;
  if (text::isAscii(text) || llvm::isLegalUTF8String(&at, begin + text.size()))
    return std::nullopt;
  const text::Offset offset = start + static_cast<text::Offset>(at - begin);
  return Problem{.kind = Problem::Kind::encoding,
                 .span = {offset, offset + 1},
                 .message = "invalid UTF-8 (byte 0x" + llvm::toHex(llvm::ArrayRef(*at)) +
                            "); save the file as UTF-8"};
}

/// Of the unit's text from `from` on, whose first token is `head`.
static std::optional<Problem> refuseRest(const text::Source &source, const text::Unit &unit,
                                         text::Offset from, text::Span head) {
  for (const text::Piece *piece : unit.pieces) {
    const std::string_view rest =
        std::string_view(piece->text).substr(piece == unit.pieces[0] ? from : 0);
    if (auto problem = refuseEncoding(rest, from))
      return problem;
    from += rest.size();
  }
  return refuseNesting(source, unit, head);
}

std::optional<Problem> refuseNesting(const text::Source &source, const text::Unit &unit,
                                     text::Span head) {
  const std::size_t nesting = UnitText(source, unit).nesting();
  if (nesting <= maxNesting)
    return std::nullopt;
  return Problem{.kind = Problem::Kind::limit,
                 .span = head,
                 .message = "brackets nest " + std::to_string(nesting) +
                            " deep here, past the limit of " + std::to_string(maxNesting) +
                            " that keeps MLIR's parser from crashing"};
}

static Problem misplaced(text::Span head) {
  return {.span = head, .message = "this belongs at the top level, not in a module"};
}

std::optional<Problem> ParseSite::refusal(const text::Unit &unit) const {
  const text::Span head = UnitText(source, unit).head();
  if (unit.parent && (unit.kind == text::UnitKind::alias || unit.kind == text::UnitKind::metadata))
    return misplaced(head);
  return refuseRest(source, unit, 0, head);
}

std::optional<Problem> ParseSite::refusal(text::AliasRef alias) const {
  const text::Unit &unit = *alias.piece->unit;
  if (unit.parent)
    return misplaced(alias->nameSpan());
  return alias.isLast() ? refuseRest(source, unit, alias->begin, alias->nameSpan())
                        : refuseEncoding(alias.text(), alias->begin);
}

UnloadedDialects::UnloadedDialects(mlir::MLIRContext &context, bool matters) {
  if (!matters)
    return;
  CarryOver::load(context);
  for (const llvm::StringRef name : context.getAvailableDialects()) {
    if (context.getLoadedDialect(name))
      continue;
    names.insert(name);
    lengths[static_cast<unsigned char>(name[0])] |= std::uint64_t{1} << (name.size() % 64);
  }
}

bool UnloadedDialects::areNamedBy(const text::Unit &unit) const {
  return llvm::any_of(unit.pieces,
                      [&](const text::Piece *piece) { return areNamedIn(*piece, piece->text); });
}

bool UnloadedDialects::areNamedBy(text::AliasRef alias) const {
  return furtherPieces(alias).empty() ? areNamedIn(*alias.piece, alias.text())
                                      : areNamedBy(*alias.piece->unit);
}

bool UnloadedDialects::areNamedIn(const text::Piece &piece, std::string_view text) const {
  const auto contains = [&](llvm::StringRef name) {
    return !name.empty() &&
           ((lengths[static_cast<unsigned char>(name[0])] >> (name.size() % 64)) & 1) != 0 &&
           names.contains(name);
  };
  if (names.empty())
    return false;
  for (std::size_t dot = text.find('.'); dot != std::string_view::npos;
       dot = text.find('.', dot + 1)) {
    std::size_t begin = dot;
    while (begin > 0 && (llvm::isAlnum(text[begin - 1]) || text[begin - 1] == '_'))
      --begin;
    // C++ names its structs like `std::vector.12`.
    const bool isOtherName =
        text.substr(0, begin).ends_with("::") ||
        (begin > 0 && llvm::is_contained({'.', '%', '^', '@', '/'}, text[begin - 1]));
    if (!isOtherName && contains(text.substr(begin, dot - begin)))
      return true;
  }
  return llvm::any_of(piece.dialectUses, [&](std::uint32_t at) {
    return contains(text::dialectAt(std::string_view(piece.text).substr(at)));
  });
}

} // namespace irlens::ir
