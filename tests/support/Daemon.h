#pragma once

#include "tests/support/Environment.h"
#include "tests/support/LspClient.h"

namespace irlens::test {

struct HttpResponse {
  int status = 0;
  std::string header;
  std::string body;
  Json json() const { return Json::parse(body); }
};
HttpResponse readHttpResponse(Stream &connection);
/// A `POST /rpc` up to its body.
std::string postHeader(std::size_t bodyBytes, std::string_view token);

/// A JSON-RPC request.
Json requestOf(std::string_view method, Json params = nullptr, Json id = 1);

/// An `irlens serve` on a Unix socket and on two loopback ports, with `root` as its root.
class Daemon {
public:
  static constexpr std::string_view token = "the-token-of-this-test";

  explicit Daemon(const CommandLine &arguments = {});

  /// Initialized, with the token. On the Unix socket unless `address` is given.
  LspClient connect(const std::string &address = {}, Json capabilities = Json::object()) const;
  /// On a connection to `http` that stays open.
  static HttpResponse post(Stream &connection, std::string_view body);
  /// The reply to one message or batch, on a new HTTP connection.
  Json post(const Json &message) const;
  Json status() const { return post(requestOf("irlens/status")).at("result"); }
  /// Asks for the status until `holds` accepts it.
  Json statusOnce(const std::function<bool(const Json &)> &holds) const;

  /// For the socket and the token, outside the root.
  TempFolder home;
  TempFolder root;
  std::string tokenFile;
  Process process;
  std::string local;
  std::string tcp;
  std::string http;
};

/// The next address that a daemon announces.
std::string listeningAddress(Process &daemon);

} // namespace irlens::test
