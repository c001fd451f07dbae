#include "server/front/Peer.h"

#include "server/front/Log.h"

#include <algorithm>

namespace irlens {
namespace {

using protocol::encode;
using protocol::RawJson;

constexpr std::size_t mostAwaited = 64;
constexpr std::chrono::milliseconds longWork{500};

struct ShowMessageParams {
  int type = 1;
  std::string message;
};
BOOST_DESCRIBE_STRUCT(ShowMessageParams, (), (type, message))

struct WorkDone {
  std::string_view kind;
  std::optional<std::string> title;
  std::optional<bool> cancellable;
  std::optional<std::size_t> percentage;
};
BOOST_DESCRIBE_STRUCT(WorkDone, (), (kind, title, cancellable, percentage))

struct ProgressParams {
  RawJson token;
  std::optional<WorkDone> value;
};
BOOST_DESCRIBE_STRUCT(ProgressParams, (), (token, value))

} // namespace

bool Peer::supports(std::initializer_list<std::string_view> path) const {
  const protocol::Expected<bool> flag =
      protocol::decode<bool>(protocol::memberAt(*capabilities, path));
  return canBeTold() && flag && *flag;
}

void Peer::notify(std::string_view method, const RawJson &params) const {
  if (send)
    send(protocol::notificationText(method, params));
}

void Peer::request(std::string_view method, const RawJson &params,
                   std::function<void(const protocol::Json &)> onResult) {
  ++lastId;
  if (onResult)
    awaited.emplace(lastId, std::move(onResult));
  if (awaited.size() > mostAwaited)
    awaited.erase(awaited.begin());
  send(protocol::requestText(encode(lastId), method, params));
}

void Peer::receiveResponse(const protocol::Message &response) {
  const auto id = protocol::decodeText<std::int64_t>(response.id.text);
  if (!id)
    return;
  if (const auto request = awaited.extract(*id); request && !response.error)
    request.mapped()(*response.payload);
}

void Peer::showError(const std::string &message) const {
  log(LogLevel::error, "told a client:", message);
  notify("window/showMessage", encode(ShowMessageParams{.message = "irlens: " + message}));
}

std::shared_ptr<Progress> Progress::start(Peer &peer, EventLoop &loop, std::string title,
                                          std::string cancelKey, RawJson token) {
  auto progress = std::make_shared<Progress>(peer, std::move(title), std::move(cancelKey));
  if (token.text != "null")
    progress->begin(std::move(token));
  else if (peer.supports({"window", "workDoneProgress"}))
    progress->delay = loop.after(longWork, [self = progress.get()] { self->createToken(); });
  return progress;
}

std::string Progress::cancelKeyOf(std::string_view token) {
  const std::size_t colon = token.find(':');
  return colon == std::string_view::npos ? "" : std::string(token.substr(colon + 1));
}

void Progress::createToken() {
  const RawJson made = encode("irlens/" + std::to_string(peer.lastId) + ":" + cancelKey);
  peer.request("window/workDoneProgress/create", encode(ProgressParams{made}),
               [self = shared_from_this(), made](const protocol::Json &) { self->begin(made); });
}

void Progress::begin(RawJson given) {
  token = std::move(given);
  send("begin");
  // The client keeps a token until it hears of its end.
  if (ended)
    send("end");
}

void Progress::report(std::size_t done, std::size_t total) {
  const std::size_t now = std::min<std::size_t>(100, done * 100 / std::max<std::size_t>(total, 1));
  if (now <= percentage)
    return;
  percentage = now;
  send("report");
}

void Progress::end() {
  ended = true;
  delay.reset();
  send("end");
}

void Progress::send(std::string_view kind) const {
  if (!token)
    return;
  WorkDone value{kind};
  if (kind != "end")
    value.percentage = percentage;
  if (kind == "begin") {
    value.title = title;
    value.cancellable = !cancelKey.empty();
  }
  peer.notify("$/progress", encode(ProgressParams{*token, value}));
}

} // namespace irlens
