/// What hover and completion need in order to keep up with typing.
#pragma once

#include "server/features/MethodCall.h"

namespace irlens {

/// How long either waits for a worker before it answers with what there is.
constexpr std::chrono::milliseconds workerPatience{1000};

/// The checker is parsing a huge unit at `offset`, or has yet to take in a large file, so the text
/// should answer instead.
inline bool isCheckerFarBehind(MethodCall &call, text::Offset offset) {
  constexpr std::size_t hugeUnitBytes = std::size_t{256} << 10;
  constexpr std::size_t largeFileBytes = std::size_t{1} << 20;
  if (!call.isBusy(Lane::checker))
    return false;
  const text::Source &source = call.view().source;
  std::size_t bytes = 0;
  for (const text::Piece *piece : source.pieceAt(offset).unit->pieces)
    bytes += piece->text.size();
  return bytes > hugeUnitBytes || (source.size() > largeFileBytes && call.isUnparsed());
}

} // namespace irlens
