/// JSON-RPC over HTTP, at both ends. Beast parses and prints; a `Stream` moves the bytes.
#pragma once

#include "server/transport/Connection.h"

namespace irlens {

struct HttpOptions {
  std::function<bool(std::string_view)> acceptsToken;
  /// Takes over the stream of a client that has shown the token and asked for LSP's framing.
  std::function<void(std::shared_ptr<Stream>)> onUpgrade;
};
std::unique_ptr<Connection> makeHttpConnection(Server &server, std::shared_ptr<Stream> stream,
                                               HttpOptions options);

/// Posts `body` to `/rpc`, or with no body asks for the upgrade to LSP's framing. Runs the loop
/// until the response has come, and gives its body.
protocol::Expected<std::string> exchangeHttp(EventLoop &loop, Stream &stream,
                                             const std::string &host, const std::string &token,
                                             std::optional<std::string> body);

} // namespace irlens
