/// Streams over Unix sockets, TCP and TLS.
#pragma once

#include "server/transport/Address.h"
#include "server/transport/Stream.h"

namespace irlens {

/// PEM files. Both are empty for a daemon without TLS.
struct TlsIdentity {
  std::string certificate;
  std::string key;
};

struct Listener {
  /// With the real port, and with `tls` set if it is in use.
  Address address;
  /// The socket listens until this task is dropped.
  Task accepting;
};

/// A `refusal` says why there is no room for the client, which must only be told so.
using OnAccepted =
    std::function<void(std::shared_ptr<Stream>, const std::optional<std::string> &refusal)>;

/// Only the owner can open a Unix socket. TCP uses TLS if there is an identity, and without one is
/// refused anywhere but on loopback.
protocol::Expected<Listener> listen(EventLoop &loop, Address address, const TlsIdentity &identity,
                                    OnAccepted onAccepted);

struct ConnectedStream {
  std::shared_ptr<Stream> stream;
  bool isSameMachine = true;
};

/// Runs the loop until it is connected. It uses TLS if the address says so, if `trusted` names a
/// PEM file, or if the host is not loopback. The daemon's certificate must be for that host, and be
/// vouched for by `trusted` or else by the system.
protocol::Expected<ConnectedStream> connect(EventLoop &loop, const Address &address,
                                            const std::string &trusted);

} // namespace irlens
