#include "passes/common/RustNames.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

#include <array>
#include <memory>

namespace irlens::passes {
namespace {

/// `h` and 16 hexadecimal digits.
constexpr std::size_t hashSize = 17;

/// LLVM's passes add suffixes such as `.llvm.123`.
llvm::StringRef withoutSuffix(llvm::StringRef symbol) {
  return symbol.take_front(symbol.rfind('E') + 1);
}

/// The older scheme spells what C++ allows in no name as `$LT$` or `$u20$`, and `::` as `..`.
std::string unescape(llvm::StringRef name) {
  static constexpr std::array<std::pair<llvm::StringLiteral, llvm::StringLiteral>, 9> escapes{
      {{"..", "::"},
       {"$LT$", "<"},
       {"$GT$", ">"},
       {"$LP$", "("},
       {"$RP$", ")"},
       {"$RF$", "&"},
       {"$BP$", "*"},
       {"$SP$", "@"},
       {"$C$", ","}}};
  std::string plain;
  while (!name.empty()) {
    const auto *escape =
        llvm::find_if(escapes, [&](const auto &known) { return name.starts_with(known.first); });
    std::uint8_t character = 0;
    if (escape != escapes.end()) {
      plain += escape->second;
      name = name.drop_front(escape->first.size());
    } else if (name.starts_with("$u") && name.substr(4, 1) == "$" &&
               !name.substr(2, 2).getAsInteger(16, character) && llvm::isPrint(character)) {
      plain += static_cast<char>(character);
      name = name.drop_front(5);
    } else {
      // A part cannot start with an escape, so it gets an underscore.
      if (!name.starts_with("_$") || !(plain.empty() || plain.ends_with("::")))
        plain += name.front();
      name = name.drop_front();
    }
  }
  return plain;
}

/// LLVM's demangler has no limit on its output, which each reference to an earlier part can double.
bool mayBeHuge(llvm::StringRef symbol) {
  constexpr std::size_t mostReferences = 24;
  std::size_t references = 0;
  for (std::size_t at = 0; (at = symbol.find('B', at)) != llvm::StringRef::npos; ++at)
    references += symbol.substr(at + 1).ltrim('0').take_front(4).contains('_') ? 1 : 0;
  return references > mostReferences;
}

/// `f::<u8>` becomes `f::<...>` and `Vec<u8>` becomes `Vec<...>`, while `<T as Trait>::f` stays.
std::string withoutArguments(llvm::StringRef name) {
  std::string brief;
  for (std::size_t depth = 0; !name.empty(); name = name.drop_front()) {
    if (depth == 0 && name.starts_with("<") && !brief.empty() &&
        (brief.ends_with("::") || llvm::isAlnum(brief.back()))) {
      brief += "<...>";
      depth = 1;
    } else if (depth == 0) {
      brief += name.front();
    } else if (name.starts_with("->")) {
      name = name.drop_front();
    } else {
      depth += static_cast<int>(name.starts_with("<")) - static_cast<int>(name.starts_with(">"));
    }
  }
  // `<geo::Shape>::area` is written `geo::Shape::area`.
  std::size_t end = brief.find(">::");
  while (end != std::string::npos && end > 0 && brief[end - 1] == '.')
    end = brief.find(">::", end + 1);
  if (brief.starts_with('<') && end != std::string::npos && brief.find_first_of(" [(&*") > end)
    brief.erase(end, 1).erase(0, 1);
  return brief;
}

} // namespace

bool isRustSymbol(llvm::StringRef symbol) {
  llvm::StringRef last = withoutSuffix(symbol).take_back(hashSize + 3);
  return symbol.starts_with("_R") ||
         (symbol.starts_with("_ZN") && last.consume_front("17h") && last.consume_back("E") &&
          llvm::all_of(last, llvm::isHexDigit));
}

std::optional<std::string> demangleRust(llvm::StringRef symbol, compat::NameLength length) {
  const bool isBrief = length == compat::NameLength::brief;
  if (symbol.starts_with("_Z")) {
    std::optional<std::string> name = compat::demangleItanium(withoutSuffix(symbol).str(), length);
    if (!name || name->size() <= hashSize + 2)
      return name;
    return unescape(llvm::StringRef(*name).drop_back(isBrief ? hashSize + 2 : 0));
  }
  const std::unique_ptr<char, void (*)(void *)> name(
      mayBeHuge(symbol) ? nullptr : llvm::rustDemangle(symbol), std::free);
  constexpr std::size_t longest = 8192;
  if (!name || llvm::StringRef(name.get()).size() > longest)
    return std::nullopt;
  return isBrief ? withoutArguments(name.get()) : name.get();
}

} // namespace irlens::passes
