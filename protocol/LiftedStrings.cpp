#include "protocol/LiftedStrings.h"

#include <boost/nowide/utf/utf.hpp>

#include <algorithm>
#include <charconv>

namespace irlens::protocol {

static constexpr std::size_t npos = std::string_view::npos;

/// `text` starts after an opening quote.
static std::size_t closingQuote(std::string_view text) {
  for (std::size_t quote = text.find('"'); quote != npos; quote = text.find('"', quote + 1)) {
    const std::size_t backslashes = quote - (text.substr(0, quote).find_last_not_of('\\') + 1);
    if (backslashes % 2 == 0)
      return quote;
  }
  return npos;
}

/// The code unit of the `\uXXXX` at the start of `text`.
static std::optional<char32_t> codeUnit(std::string_view text) {
  std::uint16_t unit = 0;
  if (text.size() < 6 || !text.starts_with("\\u") ||
      std::from_chars(text.begin() + 2, text.begin() + 6, unit, 16).ptr != text.begin() + 6)
    return std::nullopt;
  return unit;
}

/// Decodes the escape at the start of `text`, and gives its length, or 0 if it is none.
static std::size_t unescapeOne(std::string_view text, std::string &out) {
  constexpr std::string_view letters = "n\"\\/bfrt";
  constexpr std::string_view meanings = "\n\"\\/\b\f\r\t";
  if (const std::size_t index = letters.find(text[1]); index != npos) {
    out += meanings[index];
    return 2;
  }
  const std::optional<char32_t> unit = codeUnit(text);
  if (!unit)
    return 0;
  using namespace boost::nowide::utf;
  using Utf16 = utf_traits<char16_t>;
  const char32_t next = codeUnit(text.substr(6)).value_or(0);
  const bool isPair = Utf16::is_first_surrogate(*unit) && Utf16::is_second_surrogate(next);
  const char32_t character = isPair ? Utf16::combine_surrogate(*unit, next) : *unit;
  utf_traits<char>::encode(is_valid_codepoint(character) ? character : 0xFFFD,
                           std::back_inserter(out));
  return isPair ? 12 : 6;
}

/// `text` is what lies between the quotes.
static std::optional<std::string> unescape(std::string_view text) {
  unsigned char lowest = ' ';
  for (const unsigned char byte : text)
    lowest = std::min(lowest, byte);
  if (lowest < ' ')
    return std::nullopt;

  std::string out;
  out.reserve(text.size());
  for (std::size_t escape = text.find('\\'); escape != npos; escape = text.find('\\')) {
    out += text.substr(0, escape);
    const std::size_t length = unescapeOne(text.substr(escape), out);
    if (length == 0)
      return std::nullopt;
    text.remove_prefix(escape + length);
  }
  out += text;
  return out;
}

static bool isSurelyUnicode(std::string_view text) {
  return text.find("\\u") == npos &&
         std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

std::optional<LiftedStrings> LiftedStrings::of(std::string_view json, std::size_t minBytes,
                                               std::size_t maxCount) {
  LiftedStrings lifted;
  for (std::size_t index = 0, quote = 0;
       lifted.strings.size() < maxCount && (quote = json.find('"')) != npos; ++index) {
    lifted.rest += json.substr(0, quote + 1);
    json.remove_prefix(quote + 1);
    const std::size_t size = closingQuote(json);
    if (size == npos)
      return std::nullopt;
    if (minBytes == 0 ? isSurelyUnicode(json.substr(0, size)) : size < minBytes)
      lifted.rest += json.substr(0, size);
    else if (std::optional<std::string> text = unescape(json.substr(0, size)))
      lifted.strings.emplace(index, std::move(*text));
    else
      return std::nullopt;
    lifted.rest += '"';
    json.remove_prefix(size + 1);
  }
  lifted.rest += json;
  return lifted;
}

} // namespace irlens::protocol
