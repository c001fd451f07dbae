/// Cuts a stream of bytes into messages.
#pragma once

#include "protocol/Error.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace irlens::protocol {

enum class FrameStyle : std::uint8_t {
  /// LSP's `Content-Length` header.
  standard,
  /// For tests written by hand: `// -----` lines part messages, and other `//` lines are comments.
  delimited,
};

/// The refusal of a message of more than `limit` bytes.
Error messageTooLarge(std::size_t limit);
Error headerTooLarge();

/// Takes any bytes, cut anywhere. After an error it goes on with the next message that it can find.
class FrameReader {
public:
  static constexpr std::size_t maxHeaderBytes = 8192;

  explicit FrameReader(std::size_t maxBodyBytes, FrameStyle style = FrameStyle::standard)
      : maxBodyBytes(maxBodyBytes), style(style) {}

  using Frame = Expected<std::string>;
  /// Consumes `input` up to the end of the next message, or all of it if none ends there.
  std::optional<Frame> next(std::string_view &input);
  /// The message that the end of the input completes, if any.
  std::optional<Frame> finish();
  bool isInsideMessage() const { return state != State::header || headerBytes != 0; }

  /// What was passed over after an error.
  struct Skipped {
    Error why;
    /// Its first and last few kilobytes. Never valid JSON.
    std::string ends;
  };
  /// Gives the skipped text once, after all of it has been read. It came before the message that
  /// `next` has just given.
  std::optional<Skipped> takeSkipped() { return std::exchange(skipped, {}); }

  std::size_t maxBodyBytes;

private:
  enum class State : std::uint8_t { header, body, skippedBody, lost };

  std::optional<Frame> readHeader(std::string_view &input);
  std::optional<Frame> endHeaderLine();
  std::optional<Frame> endHeader();
  std::optional<Frame> readBody(std::string_view &input);
  std::optional<Frame> readDelimited(std::string_view &input);
  std::optional<Frame> endDelimitedLine();
  std::optional<Frame> endDelimited();
  void findHeader(std::string_view &input);
  Frame lose(std::string problem);
  Frame startSkipping(State how, Error why);
  void skip(std::string_view bytes);

  FrameStyle style;
  State state = State::header;
  std::string line;
  std::string body;
  std::size_t headerBytes = 0;
  bool hasOtherCharset = false;
  /// How much of the body is still to come, once the header has said.
  std::optional<std::size_t> remaining;
  Skipped skipping;
  std::optional<Skipped> skipped;
};

std::string frameHeader(std::size_t bodyBytes);

} // namespace irlens::protocol
