#include "protocol/Framing.h"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/beast/http/rfc7230.hpp>

#include <charconv>
#include <utility>

namespace irlens::protocol {

static constexpr std::string_view lengthField = "Content-Length:";
static constexpr std::string_view typeField = "Content-Type:";

static std::string_view trimmed(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
  return text.substr(0, text.find_last_not_of(space) + 1);
}

/// Removes up to `count` bytes from the front of `input`, and gives them.
static std::string_view take(std::string_view &input, std::size_t count) {
  const std::string_view taken = input.substr(0, count);
  input.remove_prefix(taken.size());
  return taken;
}

static std::string_view takeLine(std::string_view &input, std::size_t most) {
  const std::size_t end = input.substr(0, most).find('\n');
  return take(input, end == std::string_view::npos ? most : end + 1);
}

/// LSP has no other encoding, and once spelled this one without its hyphen.
static bool isUtf8(std::string_view contentType) {
  using boost::beast::iequals;
  contentType.remove_prefix(std::min(contentType.find(';'), contentType.size()));
  for (const auto &[name, value] : boost::beast::http::param_list(contentType))
    if (iequals(name, "charset"))
      return iequals(value, "utf-8") || iequals(value, "utf8");
  return true;
}

Error messageTooLarge(std::size_t limit) {
  return {ErrorCode::invalidRequest,
          "the message is over the size limit of " + std::to_string(limit) + " bytes"};
}

Error headerTooLarge() {
  return {ErrorCode::parseError, "the header is over the size limit of " +
                                     std::to_string(FrameReader::maxHeaderBytes) + " bytes"};
}

std::string frameHeader(std::size_t bodyBytes) {
  return "Content-Length: " + std::to_string(bodyBytes) + "\r\n\r\n";
}

std::optional<FrameReader::Frame> FrameReader::next(std::string_view &input) {
  std::optional<Frame> frame;
  while (!frame && !input.empty()) {
    if (style == FrameStyle::delimited)
      frame = readDelimited(input);
    else if (state == State::header)
      frame = readHeader(input);
    else if (state == State::lost)
      findHeader(input);
    else
      frame = readBody(input);
  }
  return frame;
}

std::optional<FrameReader::Frame> FrameReader::finish() {
  if (style == FrameStyle::standard)
    return std::nullopt;
  std::optional<Frame> frame = endDelimitedLine();
  return frame ? std::move(frame) : endDelimited();
}

std::optional<FrameReader::Frame> FrameReader::readHeader(std::string_view &input) {
  if (line.empty() && (input.front() == '{' || input.front() == '['))
    return lose("a message must start with a Content-Length header");
  const std::string_view part = takeLine(input, maxHeaderBytes + 1 - headerBytes);
  line += part;
  headerBytes += part.size();
  if (headerBytes > maxHeaderBytes)
    return lose(headerTooLarge().message);
  return line.ends_with('\n') ? endHeaderLine() : std::nullopt;
}

std::optional<FrameReader::Frame> FrameReader::endHeaderLine() {
  const std::string whole = std::exchange(line, {});
  const std::string_view field = trimmed(whole);
  if (field.empty()) {
    const bool betweenMessages = std::exchange(headerBytes, 0) == whole.size();
    return betweenMessages ? std::nullopt : endHeader();
  }
  if (field.find(':') == std::string_view::npos)
    return lose("a header line must have the form 'Name: value'");
  if (boost::istarts_with(field, typeField, std::locale::classic()))
    hasOtherCharset = !isUtf8(field);
  if (!boost::istarts_with(field, lengthField, std::locale::classic()))
    return std::nullopt;

  const std::string_view digits = trimmed(field.substr(lengthField.size()));
  std::size_t length = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), length);
  if (error != std::errc() || end != digits.end() || remaining.value_or(length) != length)
    return lose("Content-Length must be one number of bytes");
  remaining = length;
  return std::nullopt;
}

std::optional<FrameReader::Frame> FrameReader::endHeader() {
  if (!remaining)
    return lose("the header has no Content-Length");
  const bool isReadable = !std::exchange(hasOtherCharset, false);
  if (*remaining > maxBodyBytes || !isReadable) {
    return startSkipping(
        State::skippedBody,
        isReadable ? messageTooLarge(maxBodyBytes)
                   : Error{ErrorCode::parseError, "the charset in Content-Type must be utf-8"});
  }
  // Pages that are reserved cost nothing until the bytes come, and the body never moves.
  body.reserve(*remaining);
  state = State::body;
  std::string_view nothing;
  return readBody(nothing);
}

std::optional<FrameReader::Frame> FrameReader::readBody(std::string_view &input) {
  const std::size_t wanted = remaining.value_or(0);
  const std::string_view part = take(input, wanted);
  if (state == State::body)
    body += part;
  else
    skip(part);
  remaining = wanted - part.size();
  if (part.size() < wanted)
    return std::nullopt;
  remaining.reset();
  if (std::exchange(state, State::header) == State::body)
    return std::exchange(body, {});
  skipped = std::move(skipping);
  return std::nullopt;
}

FrameReader::Frame FrameReader::lose(std::string problem) {
  line.clear();
  remaining.reset();
  hasOtherCharset = false;
  return startSkipping(State::lost, {ErrorCode::parseError, std::move(problem)});
}

FrameReader::Frame FrameReader::startSkipping(State how, Error why) {
  state = how;
  skipping = {why, "?"};
  return why;
}

/// A message's method and URI are on one side or the other of the text that makes it long.
void FrameReader::skip(std::string_view bytes) {
  constexpr std::size_t endBytes = 16384;
  std::string &ends = skipping.ends;
  ends += take(bytes, endBytes - std::min(ends.size(), endBytes));
  ends += bytes.substr(bytes.size() - std::min(bytes.size(), endBytes));
  if (ends.size() > 3 * endBytes)
    ends.erase(endBytes, ends.size() - (2 * endBytes));
}

/// `line` holds as much of the field's name as has matched.
void FrameReader::findHeader(std::string_view &input) {
  const std::string_view all = input;
  while (!input.empty() && line != lengthField) {
    const char byte = take(input, 1).front();
    if (byte != lengthField[line.size()])
      line.clear();
    if (byte == lengthField[line.size()])
      line += byte;
  }
  skip(all.substr(0, all.size() - input.size()));
  if (line == lengthField) {
    skipped = std::move(skipping);
    state = State::header;
    headerBytes = line.size();
  }
}

std::optional<FrameReader::Frame> FrameReader::readDelimited(std::string_view &input) {
  const std::string_view part = takeLine(input, input.size());
  line += part.substr(0, maxBodyBytes + 1 - line.size());
  return part.ends_with('\n') ? endDelimitedLine() : std::nullopt;
}

std::optional<FrameReader::Frame> FrameReader::endDelimitedLine() {
  const std::string whole = std::exchange(line, {});
  if (trimmed(whole) == "// -----")
    return endDelimited();
  if (!trimmed(whole).starts_with("//") && body.size() <= maxBodyBytes)
    body += whole;
  return std::nullopt;
}

std::optional<FrameReader::Frame> FrameReader::endDelimited() {
  std::string message = std::exchange(body, {});
  if (message.size() > maxBodyBytes)
    return messageTooLarge(maxBodyBytes);
  if (trimmed(message).empty())
    return std::nullopt;
  return message;
}

} // namespace irlens::protocol
