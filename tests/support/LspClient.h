#pragma once

#include "protocol/Position.h"
#include "tests/support/Process.h"

#include <nlohmann/json.hpp>

#include <deque>
#include <functional>
#include <memory>

namespace irlens::protocol {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Position, line, character)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Range, start, end)
} // namespace irlens::protocol

namespace irlens::test {

using Json = nlohmann::json;

struct ClientOptions {
  /// Passed to `irlens`.
  CommandLine arguments;
  /// Another server to start instead, with its arguments.
  CommandLine command;
  /// A daemon to connect to instead, as `Stream::connect` takes it.
  std::string address;
  Launch launch;
  Json capabilities = Json::object();
  Json initializationOptions = Json::object();
  /// False leaves the handshake to the caller.
  bool initialize = true;
};

/// A blocking LSP client, by default of a new `irlens` on stdio. It throws, with the server's log,
/// on a time-out or a closed stream. It answers the server's own requests with nulls.
///
///   LspClient client;
///   const std::string uri = client.open(marked.text);
///   CHECK(client.diagnostics(uri).empty());
///   const Json hover = client.at("textDocument/hover", uri, marked.point());
class LspClient {
public:
  explicit LspClient(const ClientOptions &options = {});

  /// Returns the document's URI, a new one unless given. Versions count up from 1.
  std::string open(std::string_view text, std::string uri = {});
  void change(const std::string &uri, protocol::Range range, std::string_view replacement);
  void replaceAll(const std::string &uri, std::string_view text);
  void close(const std::string &uri);
  std::int64_t version(const std::string &uri) const { return versions.at(uri); }
  /// The array published for the latest version. It waits for one, and may be asked again.
  Json diagnostics(const std::string &uri);

  /// The result of a request. Throws if the reply is an error.
  Json request(std::string_view method, Json params = nullptr);
  /// The same, with `textDocument` added to `params`.
  Json query(std::string_view method, const std::string &uri, Json params = Json::object());
  /// The same, with `position` too.
  Json at(std::string_view method, const std::string &uri, protocol::Position position,
          Json params = Json::object());
  /// The error of a request. Throws if the reply is a result.
  Json errorOf(std::string_view method, Json params = nullptr);
  void notify(std::string_view method, Json params = nullptr);

  /// Sends a request without waiting, and returns its id.
  std::int64_t send(std::string_view method, Json params = nullptr);
  /// The whole reply, with its `result` or `error`.
  Json reply(const Json &id);
  /// The params of the next notification or request with this method that no wait has taken.
  Json notification(std::string_view method);
  /// Takes the first message, already received or still to come, that `wanted` accepts.
  Json waitFor(const std::function<bool(const Json &)> &wanted);
  /// Frames and sends any bytes.
  void sendBody(std::string_view body);
  /// Sends `shutdown` and `exit`, and returns the exit code of the server that we started.
  int shutDown();

  /// The result of `initialize`.
  const Json &initializeResult() const { return initialized; }
  /// Received, and not yet taken by a wait.
  const std::deque<Json> &pending() const { return inbox; }
  /// When the last message began to go out, and when the last one had come in. The time that this
  /// client takes over JSON lies outside them.
  Clock::time_point sentAt() const { return lastSent; }
  Clock::time_point receivedAt() const { return lastReceived; }
  /// Only for a server that we started.
  Process &process() { return *server; }
  Stream &stream() { return server ? server->stream() : socket; }

private:
  void sendMessage(std::string_view method, Json params, std::optional<std::int64_t> id);
  void sendChange(const std::string &uri, Json change);
  Json receive();

  std::unique_ptr<Process> server;
  Stream socket;
  Json initialized;
  std::deque<Json> inbox;
  std::map<std::string, std::int64_t> versions;
  /// The params of the last `publishDiagnostics` for each URI.
  std::map<std::string, Json> published;
  Clock::time_point lastSent;
  Clock::time_point lastReceived;
  std::int64_t lastId = 0;
  int lastDocument = 0;
};

/// One server for all the tests that leave its settings alone.
inline LspClient &sharedClient() {
  static LspClient client;
  return client;
}

} // namespace irlens::test
