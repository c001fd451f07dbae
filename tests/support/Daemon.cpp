#include "tests/support/Daemon.h"

#include <thread>

namespace irlens::test {

HttpResponse readHttpResponse(Stream &connection) {
  constexpr std::string_view lengthField = "Content-Length: ";
  HttpResponse response{.header = connection.readUntil("\r\n\r\n")};
  response.status = std::stoi(response.header.substr(response.header.find(' ')));
  if (const std::size_t field = response.header.find(lengthField); field != std::string::npos)
    response.body =
        connection.read(std::stoull(response.header.substr(field + lengthField.size())));
  return response;
}

std::string postHeader(std::size_t bodyBytes, std::string_view token) {
  return "POST /rpc HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer " + std::string(token) +
         "\r\nContent-Length: " + std::to_string(bodyBytes) + "\r\n\r\n";
}

Json requestOf(std::string_view method, Json params, Json id) {
  Json request{{"jsonrpc", "2.0"}, {"id", std::move(id)}, {"method", method}};
  if (!params.is_null())
    request["params"] = std::move(params);
  return request;
}

std::string listeningAddress(Process &daemon) {
  try {
    daemon.stream().readUntil("listening on ");
    return daemon.stream().readUntil("\n");
  } catch (const std::exception &) {
    throw std::runtime_error("the daemon did not start: " + daemon.errors());
  }
}

static CommandLine serveCommand(const Daemon &daemon, const CommandLine &arguments) {
  CommandLine command = {irlensProgram(),
                         "serve",
                         "--listen=unix:" + (daemon.home.path() / "socket").string(),
                         "--listen=tcp://127.0.0.1:0",
                         "--listen=http://127.0.0.1:0",
                         "--root=" + daemon.root.path().string(),
                         "--token-file=" + daemon.tokenFile};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

Daemon::Daemon(const CommandLine &arguments)
    : tokenFile(home.write("token", token)), process(serveCommand(*this, arguments)),
      local(listeningAddress(process)), tcp(listeningAddress(process)),
      http(listeningAddress(process)) {}

LspClient Daemon::connect(const std::string &address, Json capabilities) const {
  return LspClient({.address = address.empty() ? local : address,
                    .capabilities = std::move(capabilities),
                    .initializationOptions = {{"token", token}}});
}

HttpResponse Daemon::post(Stream &connection, std::string_view body) {
  connection.write(postHeader(body.size(), token).append(body));
  return readHttpResponse(connection);
}

Json Daemon::post(const Json &message) const {
  Stream connection = Stream::connect(http);
  return post(connection, message.dump()).json();
}

Json Daemon::statusOnce(const std::function<bool(const Json &)> &holds) const {
  const auto deadline = Clock::now() + patience;
  for (Json now = status();; now = status()) {
    if (holds(now))
      return now;
    if (Clock::now() > deadline)
      throw std::runtime_error("the status never became as wanted: " + now.dump());
    // The daemon sends no event for this, and asking flat out would starve it.
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

} // namespace irlens::test
