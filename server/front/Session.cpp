#include "server/front/Session.h"

#include "server/Version.h"
#include "server/front/Loader.h"
#include "server/front/Log.h"
#include "server/front/Workspace.h"
#include "server/platform/Process.h"

namespace irlens {

using protocol::Error;
using protocol::ErrorCode;
using protocol::Expected;
using protocol::Json;
using protocol::memberAt;
using protocol::Message;
using protocol::RawJson;
using protocol::textAt;

namespace {

/// Decoding more than this on the event loop would be felt by other clients.
constexpr std::size_t largeMessageBytes = std::size_t{256} * 1024;
/// So would combining more changes than this.
constexpr std::size_t manyChanges = 1000;
/// How long a client that waits for the reply to `shutdown` is kept waiting by earlier work.
constexpr std::chrono::seconds shutdownGrace{1};
constexpr std::chrono::seconds parentInterval{2};

const Error &cancelledByClient() {
  static const Error error{ErrorCode::requestCancelled, "the request was cancelled"};
  return error;
}

/// Gathers the replies to the messages of one packet.
class Replies {
public:
  Replies(std::size_t count, bool isBatch, std::size_t maxBytes, Session::Respond respond)
      : isBatch(isBatch), maxBytes(maxBytes), texts(count), respond(std::move(respond)) {}

  void expect() { ++awaited; }

  void add(std::size_t index, const RawJson &id, Expected<RawJson> result) {
    if (result && bytes > maxBytes)
      result = Error{ErrorCode::requestFailed, "the replies of this batch are over the limit of " +
                                                   std::to_string(maxBytes) + " bytes"};
    texts[index] = protocol::responseText(id, result);
    bytes += texts[index].size();
    release();
  }

  /// Call once for each `expect`, and once more when nothing else will be expected.
  void release() {
    if (--awaited != 0)
      return;
    if (bytes == 0)
      respond(std::nullopt);
    else
      respond(isBatch ? joined() : std::move(texts.front()));
  }

private:
  std::string joined() const {
    std::string batch = "[";
    batch.reserve(bytes + texts.size() + 1);
    for (const std::string &text : texts)
      if (!text.empty())
        batch.append(text).append(",");
    protocol::codec::close(batch, ']');
    return batch;
  }

  bool isBatch;
  std::size_t maxBytes;
  std::vector<std::string> texts;
  Session::Respond respond;
  std::size_t awaited = 1;
  std::size_t bytes = 0;
};

RawJson initializeResult(const MethodTable &methods, const protocol::ClientAbilities &abilities,
                         std::string_view encoding) {
  using Object = std::map<std::string, RawJson>;
  Object capabilities = {{"positionEncoding", protocol::encode(encoding)},
                         {"textDocumentSync", {R"({"openClose":true,"change":2})"}}};
  for (const MethodTable::Offer &offer : methods.offers)
    if (offer.needed == nullptr || abilities.*offer.needed)
      capabilities.emplace(offer.capability, RawJson{offer.json});
  const Object serverInfo = {{"name", protocol::encode(std::string_view("irlens"))},
                             {"version", protocol::encode(version)}};
  return protocol::encode(Object{{"capabilities", protocol::encode(capabilities)},
                                 {"serverInfo", protocol::encode(serverInfo)}});
}

} // namespace

/// A message that is decoded as far as it can be without the session's state, on any thread.
struct Session::Incoming {
  Message message;
  /// For a request.
  Expected<MethodTable::Prepared> prepared;
  /// For a good `didOpen`.
  std::optional<text::Source> source;
  bool isInBatch = false;
};

Session::Session(Server &server, Link link)
    : server(server), link(std::move(link)), peer(this->link.send), board(peer, server.loop),
      dispatcher(server), editor(server, dispatcher, peer, board, [this] { settle(); }),
      phase(peer.canBeTold() ? Phase::uninitialized : Phase::running) {
  ++server.requestStats.connections;
}

Session::~Session() { --server.requestStats.connections; }

Session::Delivery Session::decode(const Server &server, std::string_view text) {
  protocol::Packet packet =
      protocol::parsePacket(text, {.batchSize = server.limits.pendingRequests});
  Delivery delivery;
  for (Message &message : packet.messages) {
    Incoming incoming{.isInBatch = packet.isBatch};
    if (message.kind == Message::Kind::request) {
      incoming.prepared = prepareRequest(server.methods, message.method, *message.payload);
    } else if (message.method == "textDocument/didOpen") {
      if (const auto params = protocol::decode<protocol::DidOpenParams>(*message.payload))
        incoming.source.emplace(params->textDocument.text);
    }
    incoming.message = std::move(message);
    delivery.push_back(std::move(incoming));
  }
  return delivery;
}

void Session::receive(std::string text, Respond respond) {
  if (text.size() < largeMessageBytes) {
    deliver(decode(server, text), std::move(respond));
    return;
  }
  decoding = server.loop.offload<Delivery>(
      [&server = server, text = std::move(text)] { return decode(server, text); },
      [this, respond = std::move(respond)](Delivery delivery) {
        decoding.reset();
        deliver(std::move(delivery), respond);
        settle();
      });
}

void Session::noteSkipped(std::string_view ends, const Error &why) {
  if (const std::optional<protocol::LostText> lost = protocol::findLostText(ends))
    editor.lose(*lost, why.message);
}

void Session::deliver(Delivery delivery, Respond respond) {
  const auto replies = std::make_shared<Replies>(delivery.size(), delivery.front().isInBatch,
                                                 server.limits.unreadBytes, std::move(respond));
  for (std::size_t index = 0; index < delivery.size(); ++index) {
    const Message &message = delivery[index].message;
    MethodCall::OnReply reply;
    if (message.kind == Message::Kind::request || message.kind == Message::Kind::invalid ||
        !isAuthenticated()) {
      replies->expect();
      reply = [replies, index, id = message.id](Expected<RawJson> result) {
        replies->add(index, id, std::move(result));
      };
    }
    handle(delivery[index], reply);
  }
  replies->release();
}

void Session::handle(Incoming &incoming, const MethodCall::OnReply &reply) {
  const Message &message = incoming.message;
  if (!isAuthenticated() && !authenticate(message)) {
    log(LogLevel::info, "refused a client without the token");
    reply(Error{ErrorCode::requestFailed,
                "unauthorized: start with 'initialize', with the daemon's token in "
                "initializationOptions.token"});
    finish();
    return;
  }
  log(LogLevel::verbose, "received", message.method);
  if (message.lost && message.error)
    editor.lose(*message.lost, message.error->message);
  if (message.kind == Message::Kind::request)
    handleRequest(incoming, reply);
  else if (message.kind == Message::Kind::notification)
    handleNotification(incoming);
  else if (message.kind == Message::Kind::response)
    peer.receiveResponse(message);
  else
    reply(message.error.value_or(Error{}));
}

bool Session::authenticate(const Message &message) {
  const auto token =
      protocol::valueAt<std::string_view>(*message.payload, {"initializationOptions", "token"});
  if (finishing || message.kind != Message::Kind::request || message.method != "initialize" ||
      !token || !link.acceptsToken(*token))
    return false;
  link.acceptsToken = nullptr;
  return true;
}

void Session::handleRequest(Incoming &incoming, const MethodCall::OnReply &reply) {
  const std::string &method = incoming.message.method;
  if (phase == Phase::shutDown)
    reply(Error{ErrorCode::invalidRequest, "only 'exit' may follow 'shutdown'"});
  else if (method == "initialize" && wasInitialized)
    reply(Error{ErrorCode::invalidRequest, "'initialize' may be sent only once"});
  else if (method == "initialize")
    reply(initialize(*incoming.message.payload));
  else if (phase == Phase::uninitialized)
    reply(Error{ErrorCode::serverNotInitialized, "send 'initialize' first"});
  else if (method == "shutdown")
    shutDown(reply);
  else if (refusal)
    reply(*refusal);
  else if (!incoming.prepared)
    reply(incoming.prepared.error());
  else if (dispatcher.pending() >= server.limits.pendingRequests)
    reply(Error{ErrorCode::requestFailed, "this connection is at its limit of " +
                                              std::to_string(server.limits.pendingRequests) +
                                              " queued requests"});
  else
    dispatch(incoming, reply);
}

void Session::dispatch(Incoming &incoming, const MethodCall::OnReply &reply) {
  const Message &message = incoming.message;
  const std::shared_ptr<Progress> progress = board.start(
      message.method,
      [this, key = message.id.text] { dispatcher.cancel(key, cancelledByClient()); },
      textAt(*message.payload, {"workDoneToken"}));
  dispatcher.start(
      {message.id.text, message.method, std::move(*incoming.prepared),
       [this, progress, reply](Expected<RawJson> result) {
         progress->end();
         reply(std::move(result));
         settle();
       },
       [progress](std::size_t done, std::size_t total) { progress->report(done, total); }});
}

void Session::handleNotification(Incoming &incoming) {
  const std::string &method = incoming.message.method;
  const Json &params = *incoming.message.payload;
  const auto isGood = [&](const auto &decoded) {
    if (!decoded)
      peer.showError(method + " was ignored: " + decoded.error().message);
    return decoded.has_value();
  };
  const auto isGoodText = [&](const auto &decoded) {
    if (!decoded)
      editor.lose({protocol::valueAt<std::string>(params, {"textDocument", "uri"})},
                  decoded.error().message,
                  protocol::valueAt<std::int64_t>(params, {"textDocument", "version"}));
    return decoded.has_value();
  };

  if (method == "exit") {
    if (phase == Phase::shutDown)
      finish();
    else
      abort({ErrorCode::requestCancelled, "the client has exited"});
  } else if (method == "$/cancelRequest") {
    dispatcher.cancel(textAt(params, {"id"}).text, cancelledByClient());
  } else if (phase != Phase::running) {
    log(LogLevel::verbose, "dropped outside a session:", method);
  } else if (method == "textDocument/didChange") {
    if (auto change = protocol::takeChange(incoming.message); isGoodText(change)) {
      change->textDocument.uri = dispatcher.asOpened(change->textDocument.uri);
      changeDocument(std::move(*change), incoming.isInBatch);
    }
  } else if (method == "textDocument/didOpen") {
    if (const auto open = protocol::decode<protocol::DidOpenParams>(params);
        isGoodText(open) && incoming.source)
      editor.open(open->textDocument.uri, std::move(*incoming.source),
                  open->textDocument.version.value_or(0));
  } else if (method == "textDocument/didClose") {
    if (const auto close = protocol::decode<protocol::DocumentParams>(params); isGood(close))
      editor.close(dispatcher.asOpened(close->textDocument.uri));
  } else if (method == "workspace/didChangeConfiguration") {
    editor.changeSettings(memberAt(params, {"settings"}));
  } else if (method == "initialized") {
    editor.followSettings();
  } else if (method == "window/workDoneProgress/cancel") {
    board.cancel(textAt(params, {"token"}));
  }
}

void Session::changeDocument(protocol::DidChangeParams params, bool isInBatch) {
  const protocol::ChangedDocument document = params.textDocument;
  // The rest of a batch cannot wait for another thread.
  const bool staysOnLoop = isInBatch || params.contentChanges.size() <= manyChanges;
  text::Combiner combine = editor.change(std::move(params));
  if (!combine)
    return;
  if (staysOnLoop) {
    applyEdit(document, combine(), isInBatch);
    return;
  }
  decoding = server.loop.offload<text::Edit>(std::move(combine), [this, document](text::Edit edit) {
    decoding.reset();
    applyEdit(document, std::move(edit), /*isInBatch=*/false);
    settle();
  });
}

void Session::applyEdit(const protocol::ChangedDocument &document, text::Edit edit,
                        bool isInBatch) {
  std::optional<std::string> text = editor.apply(document, std::move(edit));
  if (!text)
    return;
  if (isInBatch) {
    editor.open(document.uri, text::Source(*text), document.version.value_or(0));
    return;
  }
  decoding = buildSource(server.loop, std::move(*text), [this, document](text::Source source) {
    decoding.reset();
    editor.open(document.uri, std::move(source), document.version.value_or(0));
    settle();
  });
}

RawJson Session::initialize(const Json &params) {
  wasInitialized = true;
  phase = Phase::running;
  const Json &capabilities = memberAt(params, {"capabilities"});
  const auto [encodingName, encoding] = protocol::chooseEncoding(capabilities);
  dispatcher.encoding = encoding;
  dispatcher.abilities = protocol::abilitiesOf(capabilities);
  board.mayCreateTokens = dispatcher.abilities.showsProgress;
  editor.applySettings(memberAt(params, {"initializationOptions"}));
  noteWorkspace(params);
  // Any other pid may be from another machine or container, where it means something else.
  if (protocol::valueAt<std::int64_t>(params, {"processId"}) == platform::parentProcessId())
    watchParent(platform::parentProcessId());
  return initializeResult(server.methods, dispatcher.abilities, encodingName);
}

/// The input does not end with the editor if another of its children has inherited the pipe.
void Session::watchParent(std::int64_t pid) {
  if (platform::parentProcessId() == pid)
    parentWatch = server.loop.after(parentInterval, [this, pid] { watchParent(pid); });
  else
    abort({ErrorCode::requestCancelled, "the client has exited"});
}

void Session::shutDown(const MethodCall::OnReply &reply) {
  phase = Phase::shutDown;
  shutdownReply = reply;
  shutdownDeadline = server.loop.after(shutdownGrace, [this] {
    cancelEverything({ErrorCode::requestCancelled, "the client has shut the session down"});
  });
  settle();
}

void Session::finish() {
  // A script that has sent all it has, `shutdown` too, wants every answer.
  shutdownDeadline.reset();
  finishing = true;
  settle();
}

void Session::abort(const Error &why) {
  decoding.reset();
  cancelEverything(why);
  finish();
}

void Session::cancelEverything(const Error &why) {
  editor.stop();
  dispatcher.cancelAll(why);
  settle();
}

void Session::settle() {
  if (shutdownReply && isIdle()) {
    editor.stop();
    std::exchange(shutdownReply, {})(RawJson{});
  }
  if (!nextChange)
    nextChange = server.loop.soon([this] {
      nextChange.reset();
      link.onChange();
    });
}

} // namespace irlens
