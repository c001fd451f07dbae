#pragma once

#include "server/front/EventLoop.h"
#include "server/front/StoredDocument.h"

namespace irlens {

class Server;

/// One request to a worker, which the destructor cancels. A request that waits behind a stuck step
/// on a shared document moves to a spare copy, so that one client cannot stall the others.
class PendingRequest {
public:
  /// A shared document must be on lease for as long as this lasts. The request's callbacks may
  /// destroy this.
  PendingRequest(Server &server, StoredDocument &stored, WorkerRequest request);
  ~PendingRequest();
  PendingRequest(const PendingRequest &) = delete;
  PendingRequest &operator=(const PendingRequest &) = delete;

  /// How the request is cancelled, if it is.
  Document::Urgency urgency = Document::Urgency::routine;

private:
  Document &document() { return (spare ? *spare : stored).document; }
  void send();
  void watch();
  void moveTo(std::shared_ptr<StoredDocument> copy);
  void makeSpare();

  Server &server;
  StoredDocument &stored;
  std::shared_ptr<StoredDocument> spare;
  WorkerRequest request;
  /// Set until the reply comes.
  std::optional<Document::Ticket> ticket;
  Task next;
};

} // namespace irlens
