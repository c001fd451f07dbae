#include "server/transport/Remote.h"

#include "server/transport/Http.h"
#include "server/transport/Token.h"

namespace irlens {
namespace {

using protocol::Error;
using protocol::ErrorCode;
using protocol::Expected;
using protocol::Message;
using protocol::RawJson;

/// Room for a frame is reserved as its header claims, so even a trusted one has a bound.
constexpr std::size_t largestFrame = 4096 * mebibyte;

Error lost() { return {ErrorCode::internalError, "the daemon closed the connection"}; }

void writeFrame(Stream &stream, std::string text) {
  std::string header = protocol::frameHeader(text.size());
  stream.write(std::move(header), std::move(text));
}

/// A daemon's results are not held to the limits on a client's messages.
Message parseReply(std::string_view text) {
  return protocol::parsePacket(text, {.depth = SIZE_MAX, .values = SIZE_MAX}).messages.front();
}

Expected<RawJson> resultOf(const Message &response) {
  if (!response.error)
    return protocol::decode<RawJson>(*response.payload);
  return *response.error;
}

/// Keeps the token, if the editor has put one there.
RawJson withToken(const protocol::Json &initializeParams, const std::string &token) {
  using Object = std::map<std::string, RawJson>;
  const auto membersOf = [](const protocol::Json &json) {
    Expected<Object> members = protocol::decode<Object>(json);
    return members ? std::move(*members) : Object();
  };
  Object params = membersOf(initializeParams);
  Object options = membersOf(protocol::memberAt(initializeParams, {"initializationOptions"}));
  options.emplace("token", protocol::encode(token));
  params["initializationOptions"] = protocol::encode(options);
  return protocol::encode(params);
}

/// Copies between the editor and the daemon. Each direction reads more only when what it has read
/// is sent.
class Forwarder {
public:
  Forwarder(EventLoop &loop, Stream &editor, Stream &daemon, protocol::FrameStyle style,
            std::string token)
      : loop(loop), editor(editor), daemon(daemon), frames(largestFrame, style),
        token(std::move(token)) {}

  Expected<bool> run() {
    editor.onBroken = [this] {
      editorLeft = true;
      loop.stop();
    };
    daemon.onBroken = [this] { end(); };
    sendUp();
    sendDown();
    loop.run();
    if (!editorLeft && !shutDown)
      return lost();
    return shutDown;
  }

private:
  void sendUp() {
    editor.read([this](std::string_view bytes) {
      if (bytes.empty()) {
        editorLeft = true;
        pass(frames.finish());
        daemon.endOutput();
        return;
      }
      while (!bytes.empty())
        pass(frames.next(bytes));
      daemon.flush([this] { sendUp(); });
    });
  }

  void pass(std::optional<protocol::FrameReader::Frame> frame) {
    // The daemon has to learn of an edit that does not reach it.
    if (auto skipped = frames.takeSkipped(); skipped && protocol::findLostText(skipped->ends))
      writeFrame(daemon, std::move(skipped->ends));
    if (!frame)
      return;
    if (!*frame) {
      // The daemon then gives the parse error, between its other messages and not inside one.
      writeFrame(daemon, "");
      return;
    }
    std::string &text = **frame;
    if (text.size() <= Limits().messageBytesBeforeToken) {
      const Message message = protocol::parsePacket(text).messages.front();
      shutDown = shutDown || message.method == "shutdown";
      editorLeft = editorLeft || message.method == "exit";
      if (message.method == "initialize" && !token.empty())
        text =
            protocol::requestText(message.id, message.method, withToken(*message.payload, token));
    }
    writeFrame(daemon, std::move(text));
  }

  void sendDown() {
    daemon.read([this](std::string_view bytes) {
      if (bytes.empty()) {
        end();
        return;
      }
      editor.write(std::string(bytes));
      editor.flush([this] { sendDown(); });
    });
  }

  void end() {
    editor.flush([this] { loop.stop(); });
  }

  EventLoop &loop;
  Stream &editor;
  Stream &daemon;
  protocol::FrameReader frames;
  std::string token;
  bool shutDown = false;
  bool editorLeft = false;
};

} // namespace

Remote::~Remote() {
  if (connected.stream)
    connected.stream->close();
}

std::optional<Error> Remote::connect(const RemoteOptions &options) {
  const Expected<Address> parsed =
      options.address.empty() ? Address::byDefault() : Address::parse(options.address);
  if (!parsed)
    return parsed.error();
  address = *parsed;
  Expected<ConnectedStream> made = irlens::connect(loop, address, options.trusted);
  if (!made)
    return made.error();
  connected = std::move(*made);

  if (!options.tokenFile.empty()) {
    const Expected<std::string> given = readToken(options.tokenFile);
    if (!given)
      return given.error();
    token = *given;
  } else if (address.kind != Address::Kind::local && isSameMachine()) {
    // Without a token file, an editor may still bring its own token; otherwise the daemon says what
    // is missing.
    const Expected<std::string> path = privatePath("token");
    if (const Expected<std::string> own = path ? readToken(*path) : path)
      token = *own;
  }
  return std::nullopt;
}

Expected<RawJson> Remote::request(const std::string &method, const RawJson &params) {
  Stream &stream = *connected.stream;
  if (address.kind == Address::Kind::http) {
    const Expected<std::string> body =
        exchangeHttp(loop, stream, address.hostAndPort(), token,
                     protocol::requestText(protocol::encode(++lastId), method, params));
    return body ? resultOf(parseReply(*body)) : body.error();
  }
  if (lastId == 0) {
    writeFrame(stream, protocol::requestText(protocol::encode(++lastId), "initialize",
                                             withToken(protocol::emptyObject(), token)));
    if (const Expected<RawJson> greeting = awaitResponse(); !greeting)
      return Error{ErrorCode::internalError, greeting.error().message};
  }
  writeFrame(stream, protocol::requestText(protocol::encode(++lastId), method, params));
  return awaitResponse();
}

/// Only one request is out at a time, so the next response belongs to it.
Expected<RawJson> Remote::awaitResponse() {
  std::optional<Expected<RawJson>> result;
  protocol::FrameReader frames(largestFrame);
  readUntil(loop, *connected.stream, [&](std::string_view bytes) {
    while (!result && !bytes.empty()) {
      const std::optional<protocol::FrameReader::Frame> frame = frames.next(bytes);
      if (frame && !*frame) {
        result = Error{ErrorCode::internalError, "the other end does not speak LSP"};
      } else if (frame) {
        if (const Message message = parseReply(**frame); message.kind == Message::Kind::response)
          result = resultOf(message);
      }
    }
    return result.has_value();
  });
  return result ? std::move(*result) : lost();
}

Expected<bool> Remote::forward(int output, protocol::FrameStyle style) {
  if (address.kind == Address::Kind::http)
    if (const auto upgrade =
            exchangeHttp(loop, *connected.stream, address.hostAndPort(), token, std::nullopt);
        !upgrade)
      return upgrade.error();
  const std::shared_ptr<Stream> editor = openStdio(loop, output);
  Expected<bool> outcome = Forwarder(loop, *editor, *connected.stream, style, token).run();
  editor->close();
  return outcome;
}

} // namespace irlens
