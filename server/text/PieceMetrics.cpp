#include "server/text/PieceMetrics.h"

#include "server/text/ByteWidth.h"

#include <algorithm>
#include <bit>

namespace irlens::text {
namespace {

constexpr std::size_t milestoneBytes = 128;

TextSize countCharacters(std::string_view text) {
  TextSize extent{.bytes = text.size()};
  for (const char c : text) {
    extent.utf32 += unitsOfByte(c, protocol::Encoding::utf32);
    extent.utf16 += unitsOfByte(c, protocol::Encoding::utf16);
  }
  return extent;
}

template <typename Visit>
void forEachLineStart(std::string_view text, Visit visit) {
  std::size_t feed = text.find('\n');
  std::size_t ret = text.find('\r');
  while (feed != ret) {
    if (feed < ret) {
      visit(feed + 1);
      feed = text.find('\n', feed + 1);
      continue;
    }
    if (feed != ret + 1)
      visit(ret + 1);
    ret = text.find('\r', ret + 1);
  }
}

/// For a text that starts a line after `total`. The last is at the text's end.
std::vector<TextSize> milestonesOf(std::string_view text, TextSize total) {
  std::vector<TextSize> milestones{total};
  std::size_t at = 0;
  const auto advanceTo = [&](std::size_t end) {
    while (at < end) {
      const std::string_view part = text.substr(at, std::min(end - at, milestoneBytes));
      milestones.push_back(total += countCharacters(part));
      at += part.size();
    }
  };
  forEachLineStart(text, advanceTo);
  advanceTo(text.size());
  return milestones;
}

std::size_t lowestBit(std::size_t number) { return number & (~number + 1); }

} // namespace

bool isAscii(std::string_view text) {
  unsigned char bits = 0;
  for (const char c : text)
    bits |= static_cast<unsigned char>(c);
  return bits < 0x80;
}

TextSize TextSize::of(std::string_view text) {
  TextSize extent =
      isAscii(text) ? TextSize{text.size(), 0, text.size(), text.size()} : countCharacters(text);
  forEachLineStart(text, [&](std::size_t) { ++extent.lineEnds; });
  return extent;
}

std::size_t TextSize::units(protocol::Encoding encoding) const {
  if (encoding == protocol::Encoding::utf8)
    return bytes;
  return encoding == protocol::Encoding::utf16 ? utf16 : utf32;
}

TextSize &TextSize::operator+=(const TextSize &other) {
  return *this = {bytes + other.bytes, lineEnds + other.lineEnds, utf16 + other.utf16,
                  utf32 + other.utf32};
}

TextSize &TextSize::operator-=(const TextSize &other) {
  return *this = {bytes - other.bytes, lineEnds - other.lineEnds, utf16 - other.utf16,
                  utf32 - other.utf32};
}

PieceMetrics::PieceMetrics(std::string_view text) {
  forEachLineStart(text, [&](std::size_t at) { starts.push_back(static_cast<std::uint32_t>(at)); });
  if (!isAscii(text))
    milestones = milestonesOf(text, {});
}

std::size_t PieceMetrics::unitsBefore(std::string_view text, Offset offset,
                                      protocol::Encoding encoding) const {
  if (milestones.empty())
    return offset;
  TextSize extent = std::ranges::upper_bound(milestones, offset, {}, &TextSize::bytes)[-1];
  extent += countCharacters(text.substr(extent.bytes, offset - extent.bytes));
  return extent.units(encoding);
}

bool PieceMetrics::replaceLines(Span old, std::string_view now) {
  if (!milestones.empty()) {
    const auto begin = std::ranges::lower_bound(milestones, old.begin, {}, &TextSize::bytes);
    const auto end = std::ranges::upper_bound(milestones, old.end, {}, &TextSize::bytes);
    const std::vector<TextSize> fresh = milestonesOf(now, *begin);
    TextSize shift = fresh.back();
    shift -= end[-1];
    std::for_each(end, milestones.end(), [shift](TextSize &milestone) { milestone += shift; });
    milestones.insert(milestones.erase(begin, end), fresh.begin(), fresh.end());
  } else if (!isAscii(now)) {
    return false;
  }
  const auto first = std::ranges::upper_bound(starts, old.begin);
  const auto rest = std::ranges::upper_bound(starts, old.end);
  const auto growth = static_cast<std::uint32_t>(now.size() - old.size());
  std::for_each(rest, starts.end(), [growth](std::uint32_t &start) { start += growth; });
  std::vector<std::uint32_t> added;
  forEachLineStart(
      now, [&](std::size_t at) { added.push_back(static_cast<std::uint32_t>(old.begin + at)); });
  starts.insert(starts.erase(first, rest), added.begin(), added.end());
  return true;
}

void TextSizeSums::assign(std::vector<TextSize> extents) {
  tree = std::move(extents);
  tree.emplace(tree.begin());
  for (std::size_t node = 1; node < tree.size(); ++node)
    if (const std::size_t parent = node + lowestBit(node); parent < tree.size())
      tree[parent] += tree[node];
}

void TextSizeSums::set(std::size_t index, TextSize extent) {
  extent += before(index);
  const TextSize difference = extent -= before(index + 1);
  for (std::size_t node = index + 1; node < tree.size(); node += lowestBit(node))
    tree[node] += difference;
}

TextSize TextSizeSums::before(std::size_t index) const {
  TextSize total;
  for (std::size_t node = index; node > 0; node -= lowestBit(node))
    total += tree[node];
  return total;
}

std::size_t TextSizeSums::countWithin(std::size_t TextSize::*field, std::size_t limit) const {
  std::size_t count = 0;
  for (std::size_t stride = std::bit_floor(tree.size()); stride > 0; stride /= 2) {
    if (count + stride < tree.size() && tree[count + stride].*field <= limit) {
      count += stride;
      limit -= tree[count].*field;
    }
  }
  return count;
}

} // namespace irlens::text
