#pragma once

#include "protocol/Codec.h"
#include "protocol/Framing.h"
#include "server/transport/Sockets.h"

namespace irlens {

struct RemoteOptions {
  /// The default socket, if empty.
  std::string address;
  /// If empty, the token that a daemon of this user made, where the daemon is on this machine.
  std::string tokenFile;
  /// A PEM file to trust instead of the system's authorities.
  std::string trusted;
};

/// A client's end of a connection to a daemon. An `internalError` is a fault of the connection.
class Remote {
public:
  Remote() = default;
  ~Remote();

  std::optional<protocol::Error> connect(const RemoteOptions &options);
  bool isSameMachine() const { return connected.isSameMachine; }

  protocol::Expected<protocol::RawJson> request(const std::string &method,
                                                const protocol::RawJson &params);
  /// Joins standard input and `output` to the daemon until the session is over. True if the editor
  /// shut it down.
  protocol::Expected<bool> forward(int output, protocol::FrameStyle style);

private:
  protocol::Expected<protocol::RawJson> awaitResponse();

  EventLoop loop;
  Address address;
  std::string token;
  ConnectedStream connected;
  /// Zero until `initialize` has been sent.
  std::int64_t lastId = 0;
};

} // namespace irlens
