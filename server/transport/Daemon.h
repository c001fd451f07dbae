#pragma once

#include "server/transport/Connection.h"
#include "server/transport/Sockets.h"

namespace irlens {

/// Lets clients in to a server, up to its limit, until it is told to stop.
class Daemon {
public:
  /// `token` is what TCP and HTTP clients must show.
  Daemon(Server &server, std::string token, TlsIdentity identity);

  /// Gives the address that clients should use.
  protocol::Expected<Address> listen(const Address &address);
  /// Serves until SIGTERM or SIGINT, and then until the open requests are answered.
  void run();

private:
  /// Oldest first.
  using Connections = std::list<std::unique_ptr<Connection>>;

  void accept(Address::Kind kind, std::shared_ptr<Stream> stream,
              const std::optional<std::string> &refusal);
  Connections::iterator add(std::unique_ptr<Connection> connection);
  void makeRoom(Connections::iterator newest);
  void turnAway(Connections::iterator loser, const std::string &why);
  void drain();
  void stopIfDrained();

  Server &server;
  std::string token;
  TlsIdentity identity;
  std::shared_ptr<InFlight> inFlight;
  std::vector<Listener> listeners;
  Connections connections;
  /// Connections over the limit, until they have been sent their refusal.
  Connections turnedAway;
  Task signals;
  Task drainDeadline;
};

} // namespace irlens
