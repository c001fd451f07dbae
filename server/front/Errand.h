#pragma once

#include "server/front/EventLoop.h"
#include "server/front/Resident.h"

namespace irlens {

class Server;

/// One request to a worker, cancelled if this ends first. If it waits behind a step that is stuck
/// on a shared document, it moves to a spare copy, so that one client cannot stall the others.
class Errand {
public:
  /// A shared document must be on lease for as long as this lasts. The request's callbacks may
  /// destroy this.
  Errand(Server &server, Resident &resident, WorkerRequest request);
  ~Errand();
  Errand(const Errand &) = delete;
  Errand &operator=(const Errand &) = delete;

  /// How the request is cancelled, if it is.
  Document::Urgency urgency = Document::Urgency::routine;

private:
  Document &document() { return (spare ? *spare : resident).document; }
  void send();
  void watch();
  void moveTo(std::shared_ptr<Resident> copy);
  void makeSpare();

  Server &server;
  Resident &resident;
  std::shared_ptr<Resident> spare;
  WorkerRequest request;
  /// Until the reply.
  std::optional<Document::Ticket> ticket;
  Task next;
};

} // namespace irlens
