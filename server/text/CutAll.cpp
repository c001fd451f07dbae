#include "server/text/Cutter.h"

#include <algorithm>
#include <future>
#include <thread>

namespace irlens::text {
namespace {

/// Pieces, each with its start.
using PlacedPieces = std::vector<std::pair<Offset, std::unique_ptr<Piece>>>;

PlacedPieces cutRun(std::string_view text, Offset at, Offset until) {
  PlacedPieces run;
  while (at < until) {
    run.emplace_back(at, std::make_unique<Piece>(cutPiece(text, at)));
    at += run.back().second->text.size();
  }
  return run;
}

} // namespace

/// Each thread starts at a line end, as if a piece began there. Its cuts soon coincide with those
/// of a single pass, and from there on its pieces are used.
std::vector<std::unique_ptr<Piece>> cutAll(std::string_view text) {
  constexpr std::size_t bytesPerThread = 1 << 20;
  const std::size_t threads = std::min<std::size_t>(
      text.size() / bytesPerThread, std::min(std::thread::hardware_concurrency(), 8U));
  std::vector<Offset> starts{0};
  for (std::size_t part = 1; part < threads; ++part)
    starts.push_back(std::min(text.find('\n', text.size() / threads * part), text.size()));
  starts.push_back(text.size());
  std::vector<std::future<PlacedPieces>> runs;
  for (std::size_t part = 1; part + 1 < starts.size(); ++part)
    runs.push_back(std::async(std::launch::async | std::launch::deferred, cutRun, text,
                              starts[part], starts[part + 1]));

  std::vector<std::unique_ptr<Piece>> pieces;
  Offset at = 0;
  const auto add = [&](std::unique_ptr<Piece> piece) {
    at += piece->text.size();
    pieces.push_back(std::move(piece));
  };
  const auto cutUpTo = [&](Offset end) {
    while (at < end || pieces.empty())
      add(std::make_unique<Piece>(cutPiece(text, at)));
  };
  cutUpTo(starts[1]);
  for (std::future<PlacedPieces> &run : runs) {
    for (auto &[start, piece] : run.get()) {
      cutUpTo(start);
      if (at == start)
        add(std::move(piece));
    }
  }
  cutUpTo(text.size());
  return pieces;
}

} // namespace irlens::text
