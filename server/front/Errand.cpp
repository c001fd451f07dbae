#include "server/front/Errand.h"

#include "server/front/Loader.h"
#include "server/front/Server.h"

namespace irlens {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

Errand::Errand(Server &server, Resident &resident, WorkerRequest request)
    : server(server), resident(resident), request(std::move(request)) {
  const Lane lane = this->request.lane;
  // Whatever holds up the checker is in the text, and would hold up a copy too.
  const bool canMove = resident.origin != Origin::opened && lane != Lane::checker;
  if (!document().isBusy(lane))
    resident.lastHeard(lane) = Clock::now();
  else if (canMove)
    watch();
  send();
}

Errand::~Errand() {
  if (ticket)
    document().cancel(*ticket, urgency);
}

void Errand::send() {
  const auto heard = [this] { (spare ? *spare : resident).lastHeard(request.lane) = Clock::now(); };
  ticket = document().ask({request.lane, request.method, request.params, request.client,
                           [this, heard](protocol::Expected<protocol::RawJson> result) {
                             heard();
                             ticket.reset();
                             next.reset();
                             std::exchange(request.onReply, {})(std::move(result));
                           },
                           [this, heard](std::size_t done, std::size_t total) {
                             heard();
                             decltype(request.onProgress)(request.onProgress)(done, total);
                           }});
}

/// A worker that is getting on reports progress, and lets other requests overtake a long one.
void Errand::watch() {
  // A new worker is silent while it takes in the text.
  const auto patience = 300ms + (20ms * (document().source().size() / mebibyte));
  next = server.loop.after(patience, [this, patience] {
    const bool isStuck = Clock::now() - resident.lastHeard(request.lane) >= patience;
    if (!isStuck || !resident.spareInMaking.expired())
      watch();
    else if (std::shared_ptr<Resident> copy = resident.spare.lock())
      moveTo(std::move(copy));
    else
      makeSpare();
  });
}

void Errand::makeSpare() {
  resident.spareInMaking = next =
      buildSource(server.loop, document().source().text(), [this](text::Source source) {
        next.reset();
        if (server.shared.admit().has_value())
          return;
        const std::shared_ptr<Resident> copy = server.makeResident(
            resident.uri, Origin::spare, std::move(source), document().version());
        resident.spare = copy;
        moveTo(copy);
      });
}

void Errand::moveTo(std::shared_ptr<Resident> copy) {
  document().cancel(*ticket);
  spare = std::move(copy);
  send();
}

} // namespace irlens
