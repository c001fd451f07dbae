#pragma once

#include "server/front/Editor.h"

namespace irlens {

/// One client's conversation in JSON-RPC, over any transport: its lifecycle as LSP has it, and
/// exactly one reply to each request. Its callbacks must not destroy it.
class Session {
public:
  struct Link {
    /// If empty, the session is a series of bare requests, which need no `initialize`.
    Peer::Send send;
    /// Called from the event loop when `isReady`, `isIdle` or `hasEnded` may have turned true.
    std::function<void()> onChange;
    /// If set, the first message must be an `initialize` whose token it accepts.
    std::function<bool(std::string_view)> acceptsToken;
  };
  Session(Server &server, Link link);
  ~Session();

  /// Gets the reply to a message or a batch; nothing if none is due.
  using Respond = std::function<void(std::optional<std::string>)>;
  /// Call only when `isReady`. `respond` is called once, perhaps before this returns.
  void receive(std::string text, Respond respond);
  /// For a message that was refused unread, and of which only the ends were kept.
  void noteSkipped(std::string_view ends, const protocol::Error &why);

  /// False while a large message is being decoded on another thread, and after the last message.
  bool isReady() const { return !decoding && !finishing; }
  bool isIdle() const { return !decoding && dispatcher.pending() == 0; }
  bool hasEnded() const { return finishing && isIdle(); }
  bool isAuthenticated() const { return !link.acceptsToken; }
  bool wasShutDown() const { return phase == Phase::shutDown; }

  /// Makes `why` the answer to each request still to come.
  void refuseRequests(protocol::Error why) { refusal = std::move(why); }
  /// Takes no more messages, and ends when those that it has are answered.
  void finish();
  /// Ends the session now, with `why` as the answer to each open request.
  void abort(const protocol::Error &why);

private:
  enum class Phase : std::uint8_t { uninitialized, running, shutDown };
  struct Incoming;
  /// Never empty.
  using Delivery = std::vector<Incoming>;

  static Delivery decode(const Server &server, std::string_view text);
  void deliver(Delivery delivery, Respond respond);
  void handle(Incoming &incoming, const MethodCall::OnReply &reply);
  bool authenticate(const protocol::Message &message);
  void handleRequest(Incoming &incoming, const MethodCall::OnReply &reply);
  void handleNotification(Incoming &incoming);
  void changeDocument(protocol::DidChangeParams params, bool isInBatch);
  void applyEdit(const protocol::ChangedDocument &document, text::Edit edit, bool isInBatch);
  void dispatch(Incoming &incoming, const MethodCall::OnReply &reply);
  protocol::RawJson initialize(const protocol::Json &params);
  void watchParent(std::int64_t pid);
  void shutDown(const MethodCall::OnReply &reply);
  void cancelEverything(const protocol::Error &why);
  void settle();

  Server &server;
  Link link;
  Peer peer;
  ProgressBoard board;
  Dispatcher dispatcher;
  Editor editor;
  Phase phase;
  /// Unlike `phase`, false in a series of bare requests until one is `initialize`.
  bool wasInitialized = false;
  bool finishing = false;
  std::optional<protocol::Error> refusal;
  /// Set while `shutdown` waits for the requests before it.
  MethodCall::OnReply shutdownReply;
  Task shutdownDeadline;
  Task parentWatch;
  Task decoding;
  Task nextChange;
};

} // namespace irlens
