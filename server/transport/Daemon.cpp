#include "server/transport/Daemon.h"

#include "server/front/Log.h"
#include "server/transport/Http.h"
#include "server/transport/Token.h"

#include <algorithm>

namespace irlens {

static constexpr std::size_t mostTurnedAway = 64;
/// How long clients get to read their last replies, after the drain time.
static constexpr std::chrono::seconds farewellTime{2};

Daemon::Daemon(Server &server, std::string token, TlsIdentity identity)
    : server(server), token(std::move(token)), identity(std::move(identity)),
      inFlight(std::make_shared<InFlight>(InFlight{.limit = 2 * server.limits.messageBytes})),
      signals(server.loop.onTermination([this] { drain(); })) {}

protocol::Expected<Address> Daemon::listen(const Address &address) {
  protocol::Expected<Listener> listener = irlens::listen(
      server.loop, address, identity,
      [this, kind = address.kind](std::shared_ptr<Stream> stream, const auto &refusal) {
        accept(kind, std::move(stream), refusal);
      });
  if (!listener)
    return listener.error();
  return listeners.emplace_back(std::move(*listener)).address;
}

void Daemon::run() { server.loop.run(); }

void Daemon::accept(Address::Kind kind, std::shared_ptr<Stream> stream,
                    const std::optional<std::string> &refusal) {
  std::function<bool(std::string_view)> acceptsToken;
  if (kind != Address::Kind::local)
    acceptsToken = [this](std::string_view given) { return tokensMatch(given, token); };
  const auto upgrade = [this](std::shared_ptr<Stream> upgraded) {
    add(makeLspConnection(server, std::move(upgraded), {}));
  };
  const auto newest =
      add(kind == Address::Kind::http
              ? makeHttpConnection(server, std::move(stream), {acceptsToken, upgrade})
              : makeLspConnection(server, std::move(stream), {.acceptsToken = acceptsToken}));
  if (refusal)
    turnAway(newest, "the daemon cannot take a connection: " + *refusal);
  else
    makeRoom(newest);
}

Daemon::Connections::iterator Daemon::add(std::unique_ptr<Connection> connection) {
  const auto place = connections.insert(connections.end(), std::move(connection));
  (*place)->start(
      [this, closed = place->get()] {
        for (Connections *list : {&connections, &turnedAway})
          list->remove_if([closed](const auto &held) { return held.get() == closed; });
        stopIfDrained();
      },
      inFlight);
  return place;
}

/// Connections that have shown no token are closed first, so that they cannot lock out clients that
/// have one.
void Daemon::makeRoom(Connections::iterator newest) {
  if (connections.size() <= server.limits.connections)
    return;
  const auto loser = std::ranges::find_if(
      connections.begin(), newest, [](const auto &held) { return !held->isAuthenticated(); });
  turnAway(loser, "the daemon is at its limit of " + std::to_string(server.limits.connections) +
                      " connections");
}

void Daemon::turnAway(Connections::iterator loser, const std::string &why) {
  log(LogLevel::info, why);
  (*loser)->turnAway({protocol::ErrorCode::requestFailed, why});
  turnedAway.splice(turnedAway.end(), connections, loser);
  if (turnedAway.size() > mostTurnedAway)
    turnedAway.pop_front();
}

void Daemon::drain() {
  if (drainDeadline) {
    server.loop.stop();
    return;
  }
  log(LogLevel::info, "stopping");
  listeners.clear();
  drainDeadline =
      server.loop.after(server.limits.drainTime + farewellTime, [this] { server.loop.stop(); });
  for (const std::unique_ptr<Connection> &connection : connections)
    connection->retire();
  stopIfDrained();
}

void Daemon::stopIfDrained() {
  if (drainDeadline && connections.empty())
    server.loop.stop();
}

} // namespace irlens
