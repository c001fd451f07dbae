#include "server/cli/Client.h"

#include "server/cli/OtherFiles.h"
#include "server/features/editor/LlvmImport.h"
#include "server/front/Loader.h"

namespace irlens {

using protocol::Expected;

/// Starting a worker costs more than reading a text of this size.
static constexpr std::size_t smallTextBytes = 256 << 10;

Client::Client(const Toolkit &toolkit, protocol::Settings settings, WorkerLimits workerLimits)
    : server(toolkit, Limits::forOwner(), Roots::everywhere(), workerLimits), dispatcher(server) {
  dispatcher.encoding = protocol::Encoding::utf8;
  dispatcher.settings = std::move(settings);
  dispatcher.checksInAnalyser = true;
}

void Client::open(const std::string &path, std::function<void(Expected<std::string>)> then) {
  const auto job = jobs.emplace(jobs.end());
  const auto isLlvm = std::make_shared<bool>();
  const auto read = [path, isLlvm, most = server.limits.messageBytes] {
    Expected<std::string> bytes = readFile(path, most);
    *isLlvm = bytes && isLlvmIr(*bytes);
    return bytes;
  };
  *job = loadText(
      server, read, [this, job, path, isLlvm, then = std::move(then)](Expected<std::string> text) {
        if (!text) {
          const protocol::Error &error = text.error();
          then(isReadError(error) ? error
                                  : protocol::Error{error.code, path + ": " + error.message});
        } else if (std::optional<std::string> complaint = complaintIfBinary(path, *text)) {
          then(protocol::Error{.message = std::move(*complaint)});
        } else {
          const std::string uri = path == "-" ? "untitled:stdin" : uriOfPath(path);
          dispatcher.opened[uri] = store(uri, std::exchange(*text, {}));
          if (*isLlvm)
            imported.insert(uri);
          then(uri);
        }
        finish(job);
      });
}

std::shared_ptr<StoredDocument> Client::store(const std::string &uri, std::string_view text) {
  if (unused.empty() || text.size() > smallTextBytes)
    return server.makeStoredDocument(uri, Origin::opened, text::Source(text), 1);
  std::shared_ptr<StoredDocument> stored = std::move(unused.back());
  unused.pop_back();
  stored->uri = uri;
  stored->document.restart(text);
  return stored;
}

void Client::replaceText(const std::string &uri, std::string_view text) {
  Document &document = dispatcher.opened.at(uri)->document;
  document.replaceText(text, document.version() + 1);
}

const text::Source &Client::source(const std::string &uri) const {
  return dispatcher.opened.at(uri)->document.source();
}

void Client::close(const std::string &uri) {
  constexpr std::size_t mostUnused = 16;
  auto closed = dispatcher.opened.extract(uri);
  if (!closed || closed.mapped().use_count() > 1 || unused.size() == mostUnused)
    return;
  const Document &document = closed.mapped()->document;
  if (document.source().size() <= smallTextBytes && document.mayRestart())
    unused.push_back(std::move(closed.mapped()));
}

void Client::send(const std::string &method, const protocol::RawJson &params,
                  MethodCall::OnReply onReply, OnProgress onProgress) {
  const auto job = jobs.emplace(jobs.end());
  // Replies always come from the event loop, so a callback never runs in the middle of its caller,
  // and its exceptions do not reach the dispatcher.
  const auto reply = [this, job, onReply = std::move(onReply)](Expected<protocol::RawJson> result) {
    *job = server.loop.soon([this, job, onReply, result = std::move(result)]() mutable {
      onReply(std::move(result));
      finish(job);
    });
  };
  Expected<MethodTable::Prepared> prepared = prepareRequest(server.methods, method, params);
  if (prepared)
    dispatcher.start({"", method, std::move(*prepared), reply, std::move(onProgress)});
  else
    reply(prepared.error());
}

std::string Client::activity(const std::string &uri, Lane lane) const {
  return dispatcher.opened.at(uri)->document.activity(lane);
}

void Client::every(std::chrono::milliseconds interval, std::function<void()> tick) {
  nextTick = server.loop.after(interval, [this, interval, tick = std::move(tick)] {
    tick();
    every(interval, tick);
  });
}

void Client::finish(Job job) {
  jobs.erase(job);
  if (jobs.empty())
    server.loop.stop();
}

void Client::run() {
  if (!jobs.empty())
    server.loop.run();
}

} // namespace irlens
