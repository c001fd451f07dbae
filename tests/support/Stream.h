#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <utility>

namespace irlens::test {

using Clock = std::chrono::steady_clock;

/// How long any one wait may take before it throws. Only a hang should reach it.
constexpr std::chrono::seconds patience{180};

/// Owns a file descriptor.
class Descriptor {
public:
  Descriptor() = default;
  /// Throws with `errno` and `what` if `number` is negative.
  Descriptor(int number, const char *what);
  Descriptor(Descriptor &&other) noexcept : number(std::exchange(other.number, -1)) {}
  Descriptor &operator=(Descriptor &&other) noexcept {
    std::swap(number, other.number);
    return *this;
  }
  ~Descriptor();
  int get() const { return number; }

private:
  int number = -1;
};

/// Bytes to and from a peer. Every wait throws once `timeout` has passed.
class Stream {
public:
  Stream() = default;
  Stream(Descriptor input, Descriptor output);
  /// Connects to `unix:PATH`, `tcp://HOST:PORT` or `http://HOST:PORT`.
  static Stream connect(std::string_view address);

  /// Keeps reading meanwhile, so two full pipes cannot deadlock. False if the peer has closed.
  bool write(std::string_view bytes);
  /// Lets the peer see the end of its input.
  void closeOutput();

  /// Both throw if the stream ends first. The delimiter is consumed, and not returned.
  std::string readUntil(std::string_view delimiter);
  std::string read(std::size_t count);
  std::string readToEnd();
  /// Waits for a byte or for the end.
  bool atEnd();

  Clock::duration timeout = patience;

private:
  /// Waits until there is input, which it buffers, or, if `writing`, room for output.
  void await(bool writing, Clock::time_point deadline);
  void readMore(Clock::time_point deadline);

  Descriptor input;
  Descriptor output;
  std::string buffer;
  bool ended = false;
};

/// What is left until `deadline`, as `poll` takes it.
int millisecondsUntil(Clock::time_point deadline);

} // namespace irlens::test
