#include "tests/support/LspClient.h"

#include "tests/support/Environment.h"

#include <algorithm>

namespace irlens::test {
namespace {

bool hasMethod(const Json &message, std::string_view method) {
  return message.contains("method") && message["method"].get_ref<const std::string &>() == method;
}

bool publishesFor(const Json &message, const std::string &uri) {
  return hasMethod(message, "textDocument/publishDiagnostics") &&
         message.at("params").at("uri") == uri;
}

} // namespace

LspClient::LspClient(const ClientOptions &options) {
  if (options.address.empty()) {
    CommandLine command = options.command.empty() ? CommandLine{irlensProgram()} : options.command;
    command.insert(command.end(), options.arguments.begin(), options.arguments.end());
    server = std::make_unique<Process>(command, options.launch);
  } else {
    socket = Stream::connect(options.address);
  }
  if (!options.initialize)
    return;
  initialized = request("initialize", {{"processId", nullptr},
                                       {"rootUri", nullptr},
                                       {"capabilities", options.capabilities},
                                       {"initializationOptions", options.initializationOptions}});
  notify("initialized", Json::object());
}

std::string LspClient::open(std::string_view text, std::string uri) {
  if (uri.empty())
    uri = "file:///test/document" + std::to_string(++lastDocument) + ".mlir";
  versions[uri] = 1;
  published.erase(uri);
  Json params;
  params["textDocument"] = {{"uri", uri}, {"languageId", "mlir"}, {"version", 1}, {"text", text}};
  notify("textDocument/didOpen", std::move(params));
  return uri;
}

void LspClient::sendChange(const std::string &uri, Json change) {
  Json params;
  params["textDocument"] = {{"uri", uri}, {"version", ++versions.at(uri)}};
  params["contentChanges"].push_back(std::move(change));
  notify("textDocument/didChange", std::move(params));
}

void LspClient::change(const std::string &uri, protocol::Range range,
                       std::string_view replacement) {
  sendChange(uri, {{"range", range}, {"text", replacement}});
}

void LspClient::replaceAll(const std::string &uri, std::string_view text) {
  sendChange(uri, {{"text", text}});
}

void LspClient::close(const std::string &uri) {
  notify("textDocument/didClose", {{"textDocument", {{"uri", uri}}}});
}

Json LspClient::diagnostics(const std::string &uri) {
  const auto isForUri = [&](const Json &message) { return publishesFor(message, uri); };
  while (!published.contains(uri) || published[uri]["version"] != version(uri))
    waitFor(isForUri);
  std::erase_if(inbox, isForUri);
  return published[uri].at("diagnostics");
}

Json LspClient::request(std::string_view method, Json params) {
  Json answer = reply(send(method, std::move(params)));
  if (!answer.contains("result"))
    throw std::runtime_error(std::string(method) + " failed: " + answer.dump());
  return std::move(answer["result"]);
}

Json LspClient::query(std::string_view method, const std::string &uri, Json params) {
  params["textDocument"]["uri"] = uri;
  return request(method, std::move(params));
}

Json LspClient::at(std::string_view method, const std::string &uri, protocol::Position position,
                   Json params) {
  params["position"] = position;
  return query(method, uri, std::move(params));
}

Json LspClient::errorOf(std::string_view method, Json params) {
  Json answer = reply(send(method, std::move(params)));
  if (!answer.contains("error"))
    throw std::runtime_error(std::string(method) + " did not fail: " + answer.dump());
  return std::move(answer["error"]);
}

void LspClient::notify(std::string_view method, Json params) {
  sendMessage(method, std::move(params), std::nullopt);
}

std::int64_t LspClient::send(std::string_view method, Json params) {
  sendMessage(method, std::move(params), ++lastId);
  return lastId;
}

Json LspClient::reply(const Json &id) {
  return waitFor([&](const Json &message) {
    return !message.contains("method") && message.contains("id") && message["id"] == id;
  });
}

Json LspClient::notification(std::string_view method) {
  return waitFor([&](const Json &message) { return hasMethod(message, method); })["params"];
}

Json LspClient::waitFor(const std::function<bool(const Json &)> &wanted) {
  auto found = std::find_if(inbox.begin(), inbox.end(), wanted);
  while (found == inbox.end()) {
    try {
      inbox.push_back(receive());
    } catch (const std::exception &failure) {
      throw std::runtime_error(failure.what() + (server ? "\nlog:\n" + server->errors() : ""));
    }
    found = std::find_if(inbox.end() - 1, inbox.end(), wanted);
  }
  Json message = std::move(*found);
  inbox.erase(found);
  return message;
}

void LspClient::sendBody(std::string_view body) {
  std::string frame = "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n";
  frame += body;
  lastSent = Clock::now();
  // A server that has gone shows at the next wait, which can quote its log.
  stream().write(frame);
}

int LspClient::shutDown() {
  request("shutdown");
  notify("exit");
  return server ? server->wait() : 0;
}

void LspClient::sendMessage(std::string_view method, Json params, std::optional<std::int64_t> id) {
  Json message{{"jsonrpc", "2.0"}, {"method", method}};
  if (id)
    message["id"] = *id;
  if (!params.is_null())
    message["params"] = std::move(params);
  sendBody(message.dump(-1, ' ', false, Json::error_handler_t::replace));
}

Json LspClient::receive() {
  constexpr std::string_view lengthField = "Content-Length: ";
  const std::string header = stream().readUntil("\r\n\r\n");
  if (!header.starts_with(lengthField))
    throw std::runtime_error("not an LSP header: " + header.substr(0, 500));
  const std::string body = stream().read(std::stoull(header.substr(lengthField.size())));
  lastReceived = Clock::now();
  Json message = Json::parse(body);

  if (hasMethod(message, "textDocument/publishDiagnostics"))
    published[message["params"]["uri"].get<std::string>()] = message["params"];
  if (message.contains("method") && message.contains("id")) {
    Json answer{{"jsonrpc", "2.0"}, {"id", message["id"]}, {"result", nullptr}};
    if (hasMethod(message, "workspace/configuration"))
      answer["result"] = Json::array_t(message["params"]["items"].size());
    sendBody(answer.dump());
  }
  return message;
}

} // namespace irlens::test
