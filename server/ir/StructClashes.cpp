#include "server/ir/StructClashes.h"

#include "passes/compat/Messages.h"
#include "server/platform/Search.h"

namespace irlens::ir {

using llvm::StringRef;

const Problem *findStructClash(const std::vector<Problem> &problems) {
  const auto found = llvm::find_if(problems, [](const Problem &problem) {
    return compat::says(problem.message, compat::Message::structRedefined);
  });
  return found == problems.end() ? nullptr : &*found;
}

/// Such as `struct<"name",`. The parser blames the start of the body.
static std::string openingBefore(const text::Source &source, text::Offset body) {
  constexpr std::size_t longestName = 4096;
  const std::string before = source.text({body - std::min(body, longestName), body});
  StringRef opening = StringRef(before).rtrim(" (");
  opening.consume_back("packed");
  opening = opening.rtrim(' ');
  opening = opening.substr(opening.rfind("struct<\""));
  return opening.ends_with("\",") && opening.count('"') == 2 ? opening.str() : "";
}

const text::Unit *firstDefinerOf(const text::Source &source, const UnitIr &unit,
                                 const Problem &clash) {
  const std::string opening = openingBefore(source, unit.text.toDocument(clash.span.begin));
  if (opening.empty())
    return nullptr;
  for (const text::Unit *other : unit.unit.chunk->units) {
    for (const text::Piece *piece : other->pieces) {
      const std::size_t at = platform::findBytes(piece->text, opening);
      if (at == std::string_view::npos)
        continue;
      const StringRef before = StringRef(piece->text).take_front(at);
      const StringRef line = before.substr(before.find_last_of("\r\n") + 1);
      const bool isOfLlvm =
          line.ends_with(".") ? line.ends_with("!llvm.") : line.contains("!llvm.");
      // `opaque` also parses for a struct that a failed parse has left without a body.
      const StringRef after = StringRef(piece->text).drop_front(at + opening.size()).ltrim(' ');
      const bool hasBody = after.starts_with("(") || after.starts_with("packed");
      return isOfLlvm && hasBody && !line.contains("//") ? other : nullptr;
    }
  }
  return nullptr;
}

} // namespace irlens::ir
