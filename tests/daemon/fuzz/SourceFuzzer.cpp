// After any edits to any bytes, a source has the pieces, units and lines of a fresh one.
#include "server/text/Source.h"
#include "tests/daemon/fuzz/Fuzz.h"

#include <fuzzer/FuzzedDataProvider.h>

namespace irlens::fuzz {
namespace {

using namespace text;

/// Chunks and units, without their ids.
std::vector<std::size_t> layoutOf(const Source &source) {
  const auto indexOf = [](const Piece *piece) { return piece ? piece->index : SIZE_MAX; };
  std::vector<std::size_t> layout;
  for (const auto &chunk : source.chunks()) {
    layout.insert(layout.end(),
                  {indexOf(chunk->marker), chunk->units.size(), chunk->definitions.size()});
    for (const Unit *unit : chunk->units) {
      layout.insert(layout.end(), {static_cast<std::size_t>(unit->kind),
                                   indexOf(unit->parent ? &unit->parent->first() : nullptr),
                                   unit->pieces.size()});
      for (const Piece *piece : unit->pieces) {
        require(piece->unit == unit, "a piece knows its unit");
        layout.push_back(piece->index);
      }
    }
  }
  return layout;
}

void compare(const Source &edited, const std::string &text, Offset probe) {
  const Source fresh(text);
  require(edited.text() == text, "the same text");
  require(edited.pieces().size() == fresh.pieces().size(), "as many pieces");
  for (const auto &expected : fresh.pieces()) {
    const Piece &piece = *edited.pieces()[expected->index];
    require(piece.text == expected->text && edited.start(piece) == fresh.start(*expected),
            "the same cuts");
    require(piece.shape == expected->shape && piece.head == expected->head &&
                piece.symbols == expected->symbols && piece.aliases == expected->aliases &&
                piece.definitions == expected->definitions,
            "the same index");
  }
  require(layoutOf(edited) == layoutOf(fresh), "the same units");
  require(edited.lineCount() == fresh.lineCount(), "as many lines");
  const protocol::Position position = fresh.position(probe, protocol::Encoding::utf16);
  require(edited.position(probe, protocol::Encoding::utf16) == position, "the same position");
  require(edited.line(position.line) == fresh.line(position.line), "the same line");
}

/// The text comes from the front of the input and the numbers from its end, so that an MLIR file
/// is a useful seed.
void checkEdits(FuzzedDataProvider input) {
  std::string text = input.ConsumeBytesAsString(input.remaining_bytes() * 3 / 4);
  Source source(text);
  for (int edit = 0; edit < 6 && input.remaining_bytes() > 0; ++edit) {
    const auto begin = input.ConsumeIntegralInRange<Offset>(0, text.size());
    const Offset size = std::min<Offset>(input.ConsumeIntegralInRange(0, 40), text.size() - begin);
    const std::string replacement = input.ConsumeBytesAsString(input.ConsumeIntegralInRange(0, 40));
    source.edit({begin, begin + size}, replacement);
    text.replace(begin, size, replacement);
    compare(source, text, input.ConsumeIntegralInRange<Offset>(0, text.size()));
  }
}

} // namespace
} // namespace irlens::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) {
  irlens::fuzz::checkEdits({data, size});
  return 0;
}
