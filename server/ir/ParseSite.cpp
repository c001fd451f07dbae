#include "server/ir/ParseSite.h"

#include "server/ir/UnitText.h"
#include "server/text/Cutter.h"
#include "server/text/PieceMetrics.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

namespace irlens::ir {

static std::optional<text::Offset> firstInvalidByte(const std::string &text) {
  const auto *begin = reinterpret_cast<const llvm::UTF8 *>(text.data());
  const llvm::UTF8 *at = begin;
  if (text::isAscii(text) || llvm::isLegalUTF8String(&at, begin + text.size()))
    return std::nullopt;
  return static_cast<text::Offset>(at - begin);
}

std::optional<Problem> ParseSite::refusal(const text::Unit &unit) const {
  text::Offset start = 0;
  for (const text::Piece *piece : unit.pieces) {
    if (const auto offset = firstInvalidByte(piece->text)) {
      const std::string byte = llvm::toHex(llvm::StringRef(piece->text).substr(*offset, 1));
      return Problem{.kind = Problem::Kind::encoding,
                     .span = {start + *offset, start + *offset + 1},
                     .message = "invalid UTF-8 (byte 0x" + byte + "); save the file as UTF-8"};
    }
    start += piece->text.size();
  }
  const UnitText text(source, unit);
  if (unit.parent && (unit.kind == text::UnitKind::alias || unit.kind == text::UnitKind::metadata))
    return Problem{.span = text.head(),
                   .message = "this belongs at the top level, not in a module"};
  if (text.nesting() <= maxNesting)
    return std::nullopt;
  return Problem{.kind = Problem::Kind::limit,
                 .span = text.head(),
                 .message = "brackets nest " + std::to_string(text.nesting()) +
                            " deep here, past the limit of " + std::to_string(maxNesting) +
                            " that keeps MLIR's parser from crashing"};
}

void ParseSite::noteTypeConflicts(const std::vector<Problem> &problems) {
  for (const Problem &problem : problems) {
    const llvm::StringRef message = problem.message;
    sawTypeConflict |= message.contains("identified type already used") ||
                       message.contains("redeclaring defined struct");
  }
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
  const auto contains = [&](llvm::StringRef name) {
    return !name.empty() &&
           ((lengths[static_cast<unsigned char>(name[0])] >> (name.size() % 64)) & 1) != 0 &&
           names.contains(name);
  };
  if (names.empty())
    return false;
  return llvm::any_of(unit.pieces, [&](const text::Piece *piece) {
    const std::string_view text = piece->text;
    for (std::size_t dot = text.find('.'); dot != std::string_view::npos;
         dot = text.find('.', dot + 1)) {
      std::size_t begin = dot;
      while (begin > 0 && (llvm::isAlnum(text[begin - 1]) || text[begin - 1] == '_'))
        --begin;
      const bool isOtherName =
          begin > 0 && llvm::is_contained({'.', '%', '^', '@', '/'}, text[begin - 1]);
      if (!isOtherName && contains(text.substr(begin, dot - begin)))
        return true;
    }
    return llvm::any_of(piece->dialectUses, [&](std::uint32_t at) {
      return contains(text::dialectAt(text.substr(at)));
    });
  });
}

} // namespace irlens::ir
