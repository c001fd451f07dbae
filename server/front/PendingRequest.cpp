#include "server/front/PendingRequest.h"

#include "server/front/Loader.h"
#include "server/front/Server.h"

namespace irlens {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

PendingRequest::PendingRequest(Server &server, StoredDocument &stored, WorkerRequest request)
    : server(server), stored(stored), request(std::move(request)) {
  const Lane lane = this->request.lane;
  // Whatever holds up the checker is in the text, and would hold up a copy too.
  const bool canMove = stored.origin != Origin::opened && lane != Lane::checker;
  if (!document().isBusy(lane))
    stored.lastHeard(lane) = Clock::now();
  else if (canMove)
    watch();
  send();
}

PendingRequest::~PendingRequest() {
  if (ticket)
    document().cancel(*ticket, urgency);
}

void PendingRequest::send() {
  const auto heard = [this] { (spare ? *spare : stored).lastHeard(request.lane) = Clock::now(); };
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

/// Looks for a stuck worker. A healthy one reports progress, and lets other requests overtake a
/// long one.
void PendingRequest::watch() {
  // A new worker is silent while it takes in the text.
  const auto patience = 300ms + (20ms * (document().source().size() / mebibyte));
  next = server.loop.after(patience, [this, patience] {
    const bool isStuck = Clock::now() - stored.lastHeard(request.lane) >= patience;
    if (!isStuck || !stored.spareInMaking.expired())
      watch();
    else if (std::shared_ptr<StoredDocument> copy = stored.spare.lock())
      moveTo(std::move(copy));
    else
      makeSpare();
  });
}

void PendingRequest::makeSpare() {
  stored.spareInMaking = next =
      buildSource(server.loop, document().source().text(), [this](text::Source source) {
        next.reset();
        if (server.shared.admit().has_value())
          return;
        const std::shared_ptr<StoredDocument> copy = server.makeStoredDocument(
            stored.uri, Origin::spare, std::move(source), document().version());
        stored.spare = copy;
        moveTo(copy);
      });
}

void PendingRequest::moveTo(std::shared_ptr<StoredDocument> copy) {
  document().cancel(*ticket);
  spare = std::move(copy);
  send();
}

} // namespace irlens
