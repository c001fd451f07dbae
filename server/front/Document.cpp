#include "server/front/Document.h"

#include "server/front/Supervisor.h"
#include "server/text/Difference.h"

#include <algorithm>
#include <ranges>

namespace irlens {

struct Document::State {
  State(Spawner &spawner, text::Source source, std::int64_t version)
      : shared{spawner, std::move(source), version} {
    for (std::size_t lane = 0; lane < laneCount; ++lane)
      lanes.emplace_back(shared, static_cast<Lane>(lane));
  }

  Supervisor::Shared shared;
  std::deque<Supervisor> lanes;
  Ticket lastTicket = 0;
};

Document::Document(Spawner &spawner, text::Source source, std::int64_t version)
    : state(std::make_unique<State>(spawner, std::move(source), version)) {}

Document::~Document() = default;

const text::Source &Document::source() const { return state->shared.source; }
std::int64_t Document::version() const { return state->shared.version; }

void Document::edit(text::Span replaced, std::string_view replacement, std::int64_t version) {
  for (Supervisor &lane : state->lanes)
    lane.edit(replaced, replacement, version);
  state->shared.source.edit(replaced, replacement);
  state->shared.version = version;
}

void Document::replaceText(std::string_view text, std::int64_t version) {
  edit(text::difference(source(), text), version);
}

void Document::edit(const std::vector<text::Hunk> &hunks, std::int64_t version) {
  for (const text::Hunk &hunk : std::views::reverse(hunks))
    edit(hunk.replaced, hunk.replacement, version);
  if (hunks.empty())
    edit({}, "", version);
}

bool Document::mayRestart() const {
  return std::ranges::none_of(state->lanes, &Supervisor::isBusy) && stats().workerRestarts == 0;
}

void Document::restart(std::string_view text) {
  for (Supervisor &lane : state->lanes)
    lane.forget();
  edit({0, source().size()}, text, 1);
}

Document::Ticket Document::ask(WorkerRequest request) {
  Supervisor &lane = state->lanes[static_cast<std::size_t>(request.lane)];
  lane.ask(++state->lastTicket, std::move(request));
  return state->lastTicket;
}

void Document::cancel(Ticket ticket, Urgency urgency) {
  for (Supervisor &lane : state->lanes)
    lane.cancel(ticket, urgency);
}

bool Document::isBusy(Lane lane) const {
  return state->lanes[static_cast<std::size_t>(lane)].isBusy();
}

std::string Document::activity(Lane lane) const {
  return state->lanes[static_cast<std::size_t>(lane)].activity();
}

DocumentStats Document::stats() const {
  DocumentStats stats;
  for (const Supervisor &lane : state->lanes)
    lane.addTo(stats);
  return stats;
}

std::uint64_t Document::workerBytes() const {
  std::uint64_t bytes = 0;
  for (const Supervisor &lane : state->lanes)
    bytes += lane.workerBytes();
  return bytes;
}

} // namespace irlens
