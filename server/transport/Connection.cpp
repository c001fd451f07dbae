#include "server/transport/Connection.h"

#include "server/front/Log.h"

namespace irlens {

using protocol::Error;
using protocol::ErrorCode;

/// With more output than this unread, the server waits for its only client to read.
static constexpr std::size_t mostBacklog = 16 * mebibyte;
/// How much input is still read during that wait: a script may write all before it reads any.
static constexpr std::size_t mostReadAhead = 64 * mebibyte;

static Error pastTimeLimit(const std::string &what, std::chrono::milliseconds limit) {
  return {ErrorCode::requestFailed,
          what + " within the time limit of " + std::to_string(limit.count()) + " ms"};
}

/// Counts bytes as in flight for as long as it lives.
class Connection::Share {
public:
  explicit Share(std::shared_ptr<InFlight> total) : total(std::move(total)) {}
  ~Share() { total->bytes -= bytes; }
  Share(const Share &) = delete;
  Share &operator=(const Share &) = delete;

  /// Gives the size of the share.
  std::size_t add(std::size_t more) {
    total->bytes += more;
    return bytes += more;
  }

private:
  std::shared_ptr<InFlight> total;
  std::size_t bytes = 0;
};

Connection::Connection(Server &server, std::shared_ptr<Stream> stream, Session::Link link)
    : server(server),
      session(server, {std::move(link.send), [this] { pump(); }, std::move(link.acceptsToken)}),
      stream(std::move(stream)) {}

Connection::~Connection() {
  if (stream)
    stream->close();
}

void Connection::start(std::function<void()> then, std::shared_ptr<InFlight> shared) {
  inFlight = std::move(shared);
  onClosed = std::move(then);
  stream->stallTime = server.limits.stallTime;
  stream->onBroken = [this] { close(); };
  if (!isAuthenticated())
    tokenDeadline = server.loop.after(server.limits.tokenTime, [this] {
      if (!isAuthenticated() && !closing)
        timeOut(pastTimeLimit("no token came", server.limits.tokenTime));
    });
  pump();
}

void Connection::pump() {
  try {
    while (!closing && !isWaitingForReader && session.isReady() && wantsInput() && hasInput())
      consumeWithinLimit();
  } catch (const std::bad_alloc &) {
    turnAway({ErrorCode::internalError, "there is no memory for a message of this size"});
  }
  if (!closing && isWaitingForReader) {
    // The next read reuses the stream's buffer.
    if (kept.empty())
      unread = kept = std::string(unread);
    if (!inputEnded && readAhead.size() < mostReadAhead)
      readMore();
  } else if (!closing && session.isReady() && !hasInput()) {
    // Reading goes on while no input is wanted, to notice a client that leaves.
    if (inputEnded && wantsInput()) {
      endInput();
      drain();
    } else if (inputEnded) {
      limitDrain();
    } else if (retiring && session.isIdle() && !isInsideMessage()) {
      session.finish();
    } else {
      readMore();
    }
  }
  if (session.hasEnded())
    hangUp();
}

bool Connection::hasInput() {
  if (unread.empty()) {
    std::exchange(readAhead, {}).swap(kept);
    unread = kept;
  }
  return !unread.empty();
}

/// Neither new requests nor the answers to those in hand are taken until all output is read.
void Connection::waitForReader() {
  isWaitingForReader = true;
  server.spawner.setPaused(true);
  stream->flush([this] {
    isWaitingForReader = false;
    server.spawner.setPaused(false);
    pump();
  });
}

/// Small messages always pass, so that other clients can still type, and cancel.
void Connection::consumeWithinLimit() {
  const std::size_t before = unread.size();
  consume(unread);
  if (closing || !isInsideMessage()) {
    arriving.reset();
    return;
  }
  if (!arriving)
    arriving = std::make_unique<Share>(inFlight);
  if (arriving->add(before - unread.size()) > server.limits.messageBytesBeforeToken &&
      inFlight->bytes > inFlight->limit) {
    arriving.reset();
    turnAway({ErrorCode::requestFailed, "the daemon is at its limit of " +
                                            std::to_string(inFlight->limit) +
                                            " bytes of messages in flight"});
  }
}

void Connection::receive(std::string text, Session::Respond respond) {
  const auto share = std::make_shared<Share>(inFlight);
  share->add(text.size());
  session.receive(std::move(text),
                  [share, respond = std::move(respond)](std::optional<std::string> reply) {
                    respond(std::move(reply));
                  });
}

void Connection::readMore() {
  const auto limit = server.limits.stallTime;
  if (limit.count() != 0 && !stallDeadline && isInsideMessage())
    stallDeadline = server.loop.after(
        limit, [this, limit] { timeOut(pastTimeLimit("no more of the message came", limit)); });
  stream->read([this](std::string_view bytes) {
    stallDeadline.reset();
    if (isWaitingForReader || hasInput())
      readAhead += bytes;
    else
      unread = bytes;
    inputEnded = bytes.empty();
    pump();
  });
}

void Connection::retire() {
  retiring = true;
  session.refuseRequests({ErrorCode::requestFailed, "the daemon is stopping"});
  limitDrain();
  pump();
}

void Connection::drain() {
  session.finish();
  limitDrain();
}

void Connection::limitDrain() {
  const auto limit = server.limits.drainTime;
  if (limit.count() != 0 && !drainDeadline)
    drainDeadline = server.loop.after(limit, [this, limit] {
      session.abort(
          {ErrorCode::requestFailed,
           pastTimeLimit("the connection is closing, and no answer came", limit).message});
    });
}

void Connection::write(std::string head, std::string body) {
  if (closed)
    return;
  if (stream->backlog() <= server.limits.unreadBytes) {
    stream->write(std::move(head), std::move(body));
    if (isOnlyClient && !closing && !isWaitingForReader && stream->backlog() > mostBacklog)
      waitForReader();
  } else {
    log(LogLevel::info, "dropped a client that is over the limit of " +
                            std::to_string(server.limits.unreadBytes) + " unread bytes");
    close();
  }
}

void Connection::hangUp() {
  if (std::exchange(closing, true))
    return;
  stallDeadline.reset();
  session.abort({ErrorCode::requestFailed, "the connection is closing"});
  stream->finish([this] { close(); });
}

std::shared_ptr<Stream> Connection::handOver() {
  std::shared_ptr<Stream> taken = std::move(stream);
  close();
  return taken;
}

void Connection::close() {
  closing = true;
  if (stream)
    stream->close();
  if (!closed)
    closed = server.loop.soon(onClosed);
}

namespace {

class LspConnection final : public Connection {
public:
  LspConnection(Server &server, std::shared_ptr<Stream> stream, LspOptions options)
      : Connection(server, std::move(stream),
                   {.send = [this](std::string text) { send(std::move(text)); },
                    .acceptsToken = options.acceptsToken}),
        options(std::move(options)), frames(0, this->options.style) {
    isOnlyClient = this->options.isOnlyClient;
  }

  void turnAway(const Error &why) override {
    send(protocol::responseText({}, why));
    hangUp();
  }
  bool isAuthenticated() const override { return session.isAuthenticated(); }

private:
  void consume(std::string_view &input) override {
    frames.maxBodyBytes =
        isAuthenticated() ? server.limits.messageBytes : server.limits.messageBytesBeforeToken;
    take(frames.next(input));
  }
  void endInput() override { take(frames.finish()); }
  bool wantsInput() const override { return !options.oneAtATime || session.isIdle(); }
  bool isInsideMessage() const override { return frames.isInsideMessage(); }
  void timeOut(const Error &why) override { turnAway(why); }

  void take(std::optional<protocol::FrameReader::Frame> frame) {
    if (const auto skipped = frames.takeSkipped())
      session.noteSkipped(skipped->ends, skipped->why);
    if (!frame)
      return;
    if (*frame) {
      receive(std::move(**frame), [this](std::optional<std::string> reply) {
        if (reply)
          send(std::move(*reply));
      });
      return;
    }
    log(LogLevel::error, "bad frame:", frame->error().message);
    send(protocol::responseText({}, frame->error()));
    if (!options.forgiving)
      drain();
  }

  void send(std::string text) {
    if (options.pretty)
      text = protocol::indented(text);
    std::string header = protocol::frameHeader(text.size());
    write(std::move(header), std::move(text));
  }

  LspOptions options;
  protocol::FrameReader frames;
};

} // namespace

std::unique_ptr<Connection> makeLspConnection(Server &server, std::shared_ptr<Stream> stream,
                                              LspOptions options) {
  return std::make_unique<LspConnection>(server, std::move(stream), std::move(options));
}

} // namespace irlens
