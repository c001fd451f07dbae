#include "server/front/Dispatcher.h"

#include "server/front/Log.h"
#include "server/front/PendingRequest.h"

namespace irlens {

using protocol::Error;
using protocol::ErrorCode;
using protocol::Expected;
using protocol::RawJson;

Expected<MethodTable::Prepared> prepareRequest(const MethodTable &methods,
                                               const std::string &method,
                                               const protocol::Json &params) {
  constexpr std::size_t longestName = 200;
  const MethodTable::Method *found = methods.find(method);
  if (found == nullptr || !found->prepare)
    return Error{ErrorCode::methodNotFound, "unknown method: " + method.substr(0, longestName)};
  return found->prepare(params);
}

Expected<MethodTable::Prepared> prepareRequest(const MethodTable &methods,
                                               const std::string &method, const RawJson &params) {
  Expected<MethodTable::Prepared> prepared = Error{ErrorCode::parseError, "params are not JSON"};
  protocol::codec::withParsed(params.text, [&](const protocol::Json &json) {
    prepared = prepareRequest(methods, method, json);
  });
  return prepared;
}

/// The dispatcher owns a call until its reply. The call owns the timers and worker requests that it
/// waits for, so they end with it.
class Dispatcher::RunningCall final : public MethodCall,
                                      public std::enable_shared_from_this<RunningCall> {
public:
  RunningCall(Dispatcher &owner, Request request)
      : owner(owner), server(owner.server), request(std::move(request)),
        client{
            .encoding = owner.encoding, .settings = owner.settings, .abilities = owner.abilities} {}

  void start() {
    place = owner.calls.emplace(request.key, shared_from_this());
    if (const auto limit = server.limits.requestTime; limit.count() != 0)
      after(limit, [this, limit] {
        for (PendingRequest &sent : pending)
          sent.urgency = Document::Urgency::atOnce;
        reply(Error{ErrorCode::requestFailed, "the request ran past the time limit of " +
                                                  std::to_string(limit.count()) + " ms"});
      });
    if (const std::optional<protocol::TextDocument> &named = request.prepared.document) {
      client.uri = named->uri;
      const std::string uri = owner.asOpened(named->uri);
      if (const auto lost = owner.outOfSync.find(uri); lost != owner.outOfSync.end()) {
        reply(lost->second);
        return;
      }
      const auto found = owner.opened.find(uri);
      if (found == owner.opened.end()) {
        // The version of a shared document is the server's own, and would match none of the
        // client's.
        client.abilities.versionedEdits = false;
        owner.borrowers.push_back(weak_from_this());
        owner.startBorrowers();
        return;
      }
      stored = found->second;
    }
    enter([this] { request.prepared.run(*this); });
  }

  View view() override { return {document().source(), document().version(), client}; }
  bool isBusy(Lane lane) override { return document().isBusy(lane); }
  bool isUnparsed() override { return document().stats().parsedUnits == 0; }

  void forEachOpenDocument(const std::function<void(const View &)> &visit) override {
    ClientContext context = client;
    for (const auto &[uri, held] : owner.opened) {
      context.uri = uri;
      visit({held->document.source(), held->document.version(), context});
    }
  }

  void ask(Lane lane, std::string method, RawJson params, OnReply onReply) override {
    if (answered)
      return;
    if (const MethodTable::Method *known = server.methods.find(method); known && known->route)
      return known->route(*this, lane, params, onReply);
    if (lane == Lane::checker && owner.checksInAnalyser)
      lane = Lane::analyser;
    const auto received = [this, onReply = std::move(onReply)](Expected<RawJson> result) {
      enter([&] { onReply(std::move(result)); });
    };
    const auto progressed = [this](std::size_t done, std::size_t total) {
      if (request.onProgress)
        enter([&] { request.onProgress(done, total); });
    };
    pending.emplace_back(
        server, scratch ? *scratch : *stored,
        WorkerRequest{lane, std::move(method), std::move(params), client, received, progressed});
  }

  void switchTo(std::string_view text) override {
    if (scratch)
      scratch->document.replaceText(text, scratch->document.version() + 1);
    else
      scratch = server.makeStoredDocument(stored->uri, Origin::spare, text::Source(text), 1);
  }

  void readFile(const std::string &path, std::size_t maxBytes, OnFile then) override {
    if (answered)
      return;
    tasks.push_back(server.loop.offload<Expected<std::string>>(
        [roots = server.shared.roots, path, maxBytes] { return roots.read(path, maxBytes); },
        [this, then = std::move(then)](Expected<std::string> text) {
          enter([&] { then(std::move(text)); });
        }));
  }

  void after(std::chrono::milliseconds delay, std::function<void()> then) override {
    if (!answered)
      tasks.push_back(server.loop.after(delay, [this, then = std::move(then)] { enter(then); }));
  }

  void replyFromTexts(std::vector<protocol::TextDocument> documents, TextWork work) override {
    for (protocol::TextDocument &named : documents) {
      const std::string uri = owner.asOpened(named.uri);
      if (const auto lost = owner.outOfSync.find(uri); lost != owner.outOfSync.end())
        return reply(lost->second);
      if (const auto found = owner.opened.find(uri); found != owner.opened.end())
        named.text = found->second->document.source().text();
    }
    auto readAndWork = [documents = std::move(documents), work = std::move(work),
                        roots = server.shared.roots,
                        most = server.limits.messageBytes]() mutable -> Expected<RawJson> {
      std::vector<text::Files> texts;
      for (protocol::TextDocument &named : documents) {
        Expected<text::Files> files = named.text ? text::Files(1) : roots.readAll(named.uri, most);
        if (!files)
          return files.error();
        if (named.text)
          files->front().text = std::move(*named.text);
        texts.push_back(std::move(*files));
      }
      return work(std::move(texts));
    };
    tasks.push_back(server.loop.offload<Expected<RawJson>>(
        std::move(readAndWork), [this](Expected<RawJson> result) { reply(std::move(result)); }));
  }

  void reply(Expected<RawJson> result) override {
    if (std::exchange(answered, true))
      return;
    const std::shared_ptr<RunningCall> keepAlive = shared_from_this();
    pending.clear();
    tasks.clear();
    owner.calls.erase(place);
    owner.borrowing -= isBorrowing ? 1 : 0;
    owner.startBorrowers();
    server.requestStats.methods[request.method].add(std::chrono::steady_clock::now() - started,
                                                    !result);
    request.onReply(std::move(result));
  }

  void borrow() {
    if (answered)
      return;
    isBorrowing = true;
    ++owner.borrowing;
    tasks.push_back(server.shared.lease(std::move(*request.prepared.document),
                                        [this](Expected<SharedDocuments::Lease> lease) {
                                          if (!lease) {
                                            reply(lease.error());
                                            return;
                                          }
                                          stored = std::move(*lease);
                                          enter([this] { request.prepared.run(*this); });
                                        }));
  }

private:
  const Document &document() const { return (scratch ? scratch : stored)->document; }

  /// Runs a handler's code, which may go on after it has replied.
  void enter(const std::function<void()> &code) {
    const std::shared_ptr<RunningCall> keepAlive = shared_from_this();
    try {
      code();
    } catch (const std::exception &exception) {
      log(LogLevel::error, request.method + " failed:", exception.what());
      reply(Error{ErrorCode::internalError, exception.what()});
    }
  }

  Dispatcher &owner;
  Server &server;
  Request request;
  ClientContext client;
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
  decltype(Dispatcher::calls)::iterator place;
  std::shared_ptr<StoredDocument> stored;
  std::shared_ptr<StoredDocument> scratch;
  std::vector<Task> tasks;
  /// Declared after the documents, which the requests use until they are destroyed.
  std::list<PendingRequest> pending;
  bool isBorrowing = false;
  bool answered = false;
};

Dispatcher::Dispatcher(Server &server) : server(server) {}
Dispatcher::~Dispatcher() = default;

void Dispatcher::start(Request request) {
  std::make_shared<RunningCall>(*this, std::move(request))->start();
}

std::string Dispatcher::asOpened(const std::string &uri) const {
  const std::optional<std::string> path =
      opened.contains(uri) || outOfSync.contains(uri) ? std::nullopt : normalPathOf(uri);
  const auto spellingIn = [&](const auto &documents) -> std::optional<std::string> {
    for (const auto &[other, document] : documents)
      if (normalPathOf(other) == path)
        return other;
    return std::nullopt;
  };
  return path ? spellingIn(opened).value_or(spellingIn(outOfSync).value_or(uri)) : uri;
}

/// A batch about a thousand files would otherwise start a thousand workers at once.
void Dispatcher::startBorrowers() {
  constexpr std::size_t mostAtOnce = 32;
  for (; borrowing < mostAtOnce && !borrowers.empty(); borrowers.pop_front())
    if (const std::shared_ptr<RunningCall> call = borrowers.front().lock())
      call->borrow();
}

void Dispatcher::cancel(const std::string &key, const Error &why) {
  if (const auto found = calls.find(key); found != calls.end())
    found->second->reply(why);
}

void Dispatcher::cancelAll(const Error &why) {
  for (const auto &[key, call] : decltype(calls)(calls))
    call->reply(why);
}

} // namespace irlens
