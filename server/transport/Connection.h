#pragma once

#include "protocol/Framing.h"
#include "server/front/Session.h"
#include "server/transport/Stream.h"

namespace irlens {

/// The bytes of the messages that are arriving or unanswered, on all connections that share it.
struct InFlight {
  std::size_t limit = SIZE_MAX;
  std::size_t bytes = 0;
};

/// Joins a stream to a session, and holds the client to the limits. A subclass knows the framing.
class Connection {
public:
  virtual ~Connection();
  Connection(const Connection &) = delete;
  Connection &operator=(const Connection &) = delete;

  /// `then` is called from the event loop once it has closed, and may destroy the connection.
  void start(std::function<void()> then,
             std::shared_ptr<InFlight> shared = std::make_shared<InFlight>());
  /// Refuses new requests, answers those in hand within the drain time, and closes.
  void retire();
  /// Tells the client that the daemon has no room for it, and closes.
  virtual void turnAway(const protocol::Error &why) = 0;
  virtual bool isAuthenticated() const = 0;
  bool wasShutDown() const { return session.wasShutDown(); }

protected:
  Connection(Server &server, std::shared_ptr<Stream> stream, Session::Link link);

  /// Takes from `input`: all of it, or up to the end of one message.
  virtual void consume(std::string_view &input) = 0;
  virtual void endInput() {}
  virtual bool wantsInput() const { return true; }
  virtual bool isInsideMessage() const = 0;
  virtual void timeOut(const protocol::Error &why) = 0;

  /// Gives the session a message, which is in flight until it has its reply.
  void receive(std::string text, Session::Respond respond);
  void write(std::string head, std::string body = {});
  /// Drops the work in hand, sends what is written, and closes.
  void hangUp();
  /// Takes no more messages, answers those in hand within the drain time, and closes.
  void drain();
  /// Ends the connection and leaves its stream open.
  std::shared_ptr<Stream> handOver();

  Server &server;
  Session session;
  /// See `LspOptions`.
  bool isOnlyClient = false;

private:
  class Share;

  void pump();
  bool hasInput();
  void waitForReader();
  void consumeWithinLimit();
  void readMore();
  void limitDrain();
  void close();

  /// Null after `handOver`.
  std::shared_ptr<Stream> stream;
  /// In the stream's buffer, or else in `kept`.
  std::string_view unread;
  std::string kept;
  /// What has come after `unread` while the client was not reading.
  std::string readAhead;
  bool isWaitingForReader = false;
  std::shared_ptr<InFlight> inFlight;
  /// Counts the bytes of a message that has not all come yet.
  std::unique_ptr<Share> arriving;
  bool inputEnded = false;
  bool retiring = false;
  bool closing = false;
  std::function<void()> onClosed;
  Task tokenDeadline;
  Task stallDeadline;
  Task drainDeadline;
  Task closed;
};

struct LspOptions {
  protocol::FrameStyle style = protocol::FrameStyle::standard;
  bool pretty = false;
  /// Takes a message only when all before it are answered, so that the output is always the same.
  bool oneAtATime = false;
  /// Goes on after a bad frame, as is right for a client that would have to start a new server.
  bool forgiving = false;
  /// When the client does not read, the whole server waits for it, rather than dropping it.
  bool isOnlyClient = false;
  /// Empty if the client needs no token.
  std::function<bool(std::string_view)> acceptsToken;
};
std::unique_ptr<Connection> makeLspConnection(Server &server, std::shared_ptr<Stream> stream,
                                              LspOptions options);

} // namespace irlens
