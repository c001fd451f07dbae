#include "server/transport/Stream.h"

#include <utility>

namespace irlens {

/// Anything smaller is joined to its neighbour, to save a system call.
static constexpr std::size_t smallBytes = 65536;
static constexpr std::chrono::seconds lingerTime{1};

static void callOnce(std::function<void()> &callback) {
  if (callback)
    std::exchange(callback, {})();
}

void Stream::read(std::function<void(std::string_view)> then) {
  onRead = std::move(then);
  if (closed || std::exchange(reading, true))
    return;
  readSome(input, [this, self = shared_from_this()](std::size_t count) {
    reading = false;
    if (closed)
      return;
    // The end of the input does not say whether anyone is left to read the replies.
    if (count == 0 && !std::exchange(inputEnded, true))
      awaitHangUp([self] { self->broke(); });
    std::exchange(onRead, {})({input.data(), count});
  });
}

void Stream::write(std::string head, std::string body) {
  if (closed)
    return;
  const bool wasIdle = queue.empty();
  queuedBytes += head.size() + body.size();
  for (std::string *part : {&head, &body}) {
    const bool lastIsFree = queue.size() > (wasIdle ? 0 : 1);
    if (lastIsFree && queue.back().size() < smallBytes && part->size() < smallBytes)
      queue.back() += *part;
    else if (!part->empty())
      queue.push_back(std::move(*part));
  }
  if (wasIdle && !queue.empty())
    writeNext();
}

void Stream::watchForStall() {
  if (stallTime.count() != 0)
    stall = loop.after(stallTime, [this] { broke(); });
}

void Stream::writeNext() {
  watchForStall();
  writeSome(std::string_view(queue.front()).substr(sentBytes),
            [self = shared_from_this()](std::size_t count) { self->wrote(count); });
}

void Stream::wrote(std::size_t count) {
  stall.reset();
  if (closed || count == 0) {
    broke();
    return;
  }
  sentBytes += count;
  if (sentBytes == queue.front().size()) {
    queuedBytes -= std::exchange(sentBytes, 0);
    queue.pop_front();
  }
  if (queue.empty())
    callOnce(onFlushed);
  else
    writeNext();
}

void Stream::flush(std::function<void()> then) {
  onFlushed = std::move(then);
  if (queue.empty())
    nextStep = loop.soon([this] {
      if (queue.empty())
        callOnce(onFlushed);
    });
}

void Stream::endOutput() {
  flush([this] { shutDownOutput([](bool) {}); });
}

void Stream::finish(std::function<void()> then) {
  onFinished = std::move(then);
  // A client that writes before it reads would otherwise never get to the reply.
  if (!inputEnded)
    discardInput();
  flush([this] {
    watchForStall();
    shutDownOutput([this, self = shared_from_this()](bool isHalfOpen) {
      stall.reset();
      outputEnded = true;
      if (closed || !isHalfOpen || inputEnded)
        callOnce(onFinished);
      else
        nextStep = loop.after(lingerTime, [this] { callOnce(onFinished); });
    });
  });
}

void Stream::discardInput() {
  read([this](std::string_view bytes) {
    if (!bytes.empty())
      discardInput();
    else if (outputEnded)
      callOnce(onFinished);
  });
}

void Stream::broke() {
  const std::shared_ptr<Stream> keepAlive = shared_from_this();
  std::function<void()> tell = std::move(onBroken);
  close();
  callOnce(tell);
}

void Stream::close() {
  if (!std::exchange(closed, true))
    closeDescriptors();
  onBroken = onFlushed = onFinished = nullptr;
  onRead = nullptr;
  stall = nextStep = nullptr;
}

void readUntil(EventLoop &loop, Stream &stream, const std::function<bool(std::string_view)> &take) {
  const std::function<void(std::string_view)> onRead = [&](std::string_view bytes) {
    if (bytes.empty() || take(bytes))
      loop.stop();
    else
      stream.read(onRead);
  };
  stream.onBroken = [&] { loop.stop(); };
  stream.read(onRead);
  loop.run();
  stream.onBroken = nullptr;
}

} // namespace irlens
