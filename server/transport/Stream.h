#pragma once

#include "server/front/EventLoop.h"

#include <array>
#include <deque>
#include <span>
#include <string>

namespace irlens {

/// Bytes both ways, with a queue for those that go out. Operations in flight keep it alive, so its
/// owner must `close` it, after which no callback runs.
class Stream : public std::enable_shared_from_this<Stream> {
public:
  explicit Stream(EventLoop &loop) : loop(loop) {}
  virtual ~Stream() = default;

  /// The bytes last until the next `read`, and are empty at the end of the input. Does nothing if
  /// a read is under way.
  void read(std::function<void(std::string_view)> then);
  void write(std::string head, std::string body = {});
  /// Calls back when all that was written has been sent.
  void flush(std::function<void()> then);
  /// Flushes, and tells the other end that no more will come.
  void endOutput();
  /// Ends the output, and calls back when it is safe to close. Closing a socket with input unread
  /// would reset it, and lose the last reply.
  void finish(std::function<void()> then);
  void close();

  /// What waits behind the bytes that are being sent.
  std::size_t backlog() const { return queuedBytes - (queue.empty() ? 0 : queue.front().size()); }

  /// Called when the other end has gone, or has read nothing for a `stallTime` that is not zero.
  std::function<void()> onBroken;
  std::chrono::milliseconds stallTime{};

protected:
  /// Gets the number of bytes moved, which is 0 at the end or for an error.
  using Moved = std::function<void(std::size_t)>;
  virtual void readSome(std::span<char> bytes, Moved then) = 0;
  virtual void writeSome(std::string_view bytes, Moved then) = 0;
  /// Calls back, perhaps before it returns. Passes false if the stream cannot close one direction
  /// alone.
  virtual void shutDownOutput(std::function<void(bool)> then) = 0;
  virtual void awaitHangUp(std::function<void()> then) = 0;
  virtual void closeDescriptors() = 0;

private:
  void watchForStall();
  void writeNext();
  void wrote(std::size_t count);
  void discardInput();
  void broke();

  EventLoop &loop;
  std::array<char, 65536> input;
  std::function<void(std::string_view)> onRead;
  std::deque<std::string> queue;
  std::size_t queuedBytes = 0;
  /// How much of the first message in the queue has been sent.
  std::size_t sentBytes = 0;
  std::function<void()> onFlushed;
  std::function<void()> onFinished;
  bool reading = false;
  bool inputEnded = false;
  bool outputEnded = false;
  bool closed = false;
  Task stall;
  Task nextStep;
};

/// Runs the loop, and gives `take` what arrives, until it returns true or the stream ends.
void readUntil(EventLoop &loop, Stream &stream, const std::function<bool(std::string_view)> &take);

/// Standard input, be it a pipe, a socket, a terminal or a file, and `output`.
std::shared_ptr<Stream> openStdio(EventLoop &loop, int output);

} // namespace irlens
