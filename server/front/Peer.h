#pragma once

#include "protocol/JsonRpc.h"
#include "server/front/EventLoop.h"

namespace irlens {

/// The client, as one to whom the server sends messages of its own.
class Peer {
public:
  /// Empty where a client can only be answered, as over HTTP.
  using Send = std::function<void(std::string)>;
  explicit Peer(Send send) : send(std::move(send)) {}

  bool canBeTold() const { return static_cast<bool>(send); }
  /// Whether the capability at this path is true.
  bool supports(std::initializer_list<std::string_view> path) const;

  void notify(std::string_view method, const protocol::RawJson &params) const;
  /// `onResult` is not called for an error, nor for a client that leaves many requests unanswered.
  void request(std::string_view method, const protocol::RawJson &params,
               std::function<void(const protocol::Json &)> onResult = {});
  void receiveResponse(const protocol::Message &response);
  /// For a fault in a notification, which has no reply to carry it.
  void showError(const std::string &message) const;

  const protocol::Json *capabilities = &protocol::emptyObject();

private:
  friend class Progress;

  Send send;
  std::int64_t lastId = 0;
  std::map<std::int64_t, std::function<void(const protocol::Json &)>> awaited;
};

/// Shows how one piece of work is getting on: at once under a token of the client's, or else under
/// one of the server's when the work has proved long.
class Progress : public std::enable_shared_from_this<Progress> {
public:
  /// `cancelKey` is empty for work that the user cannot cancel.
  static std::shared_ptr<Progress> start(Peer &peer, EventLoop &loop, std::string title,
                                         std::string cancelKey = {}, protocol::RawJson token = {});
  /// The `cancelKey` behind a token of the server's, or nothing.
  static std::string cancelKeyOf(std::string_view token);

  Progress(Peer &peer, std::string title, std::string cancelKey)
      : peer(peer), title(std::move(title)), cancelKey(std::move(cancelKey)) {}
  void report(std::size_t done, std::size_t total);
  void end();

private:
  void createToken();
  void begin(protocol::RawJson given);
  void send(std::string_view kind) const;

  Peer &peer;
  std::string title;
  std::string cancelKey;
  /// Set once it is on show.
  std::optional<protocol::RawJson> token;
  std::size_t percentage = 0;
  bool ended = false;
  Task delay;
};

} // namespace irlens
