#pragma once

#include "protocol/JsonRpc.h"

namespace irlens {

/// Sends the server's own requests and notifications to a client.
class Peer {
public:
  /// Empty where a client can only be answered, as over HTTP.
  using Send = std::function<void(std::string)>;
  explicit Peer(Send send) : send(std::move(send)) {}

  bool canBeTold() const { return static_cast<bool>(send); }

  void notify(std::string_view method, const protocol::RawJson &params) const;
  /// `onResult` is not called for an error, nor for a client that leaves many requests unanswered.
  void request(std::string_view method, const protocol::RawJson &params,
               std::function<void(const protocol::Json &)> onResult = {});
  void receiveResponse(const protocol::Message &response);
  /// For a fault in a notification, which has no reply to carry it.
  void showError(const std::string &message) const;

private:
  Send send;
  std::int64_t lastId = 0;
  std::map<std::int64_t, std::function<void(const protocol::Json &)>> awaited;
};

} // namespace irlens
