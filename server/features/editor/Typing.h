/// What hover and completion need in order to keep up with typing.
#pragma once

#include "server/features/Call.h"

namespace irlens {

/// How long either waits for a worker before it answers with what there is.
constexpr std::chrono::milliseconds workerPatience{1000};

/// The checker is at work, and the unit at `offset` takes it so long to parse that the text
/// should answer instead.
inline bool isReparsingHugeUnit(Call &call, text::Offset offset) {
  constexpr std::size_t hugeBytes = std::size_t{256} << 10;
  if (!call.document().isBusy(Lane::checker))
    return false;
  std::size_t bytes = 0;
  for (const text::Piece *piece : call.document().source().pieceAt(offset).unit->pieces)
    bytes += piece->text.size();
  return bytes > hugeBytes;
}

} // namespace irlens
