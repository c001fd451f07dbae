#include "server/front/Peer.h"

#include "server/front/Log.h"

namespace irlens {
namespace {

using protocol::encode;
using protocol::RawJson;

constexpr std::size_t mostAwaited = 64;

struct ShowMessageParams {
  int type = 1;
  std::string message;
};
BOOST_DESCRIBE_STRUCT(ShowMessageParams, (), (type, message))

} // namespace

void Peer::notify(std::string_view method, const RawJson &params) const {
  if (send)
    send(protocol::notificationText(method, params));
}

void Peer::request(std::string_view method, const RawJson &params,
                   std::function<void(const protocol::Json &)> onResult) {
  if (!send)
    return;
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

} // namespace irlens
