#pragma once

#include "server/front/Dispatcher.h"

#include <set>

namespace irlens {

/// A server and its one client in this process, for commands that ask and print. Start any amount
/// of work, then `run`. Callbacks run within `run`, and may start more.
class Client {
public:
  /// Forks the zygote, so make it before any thread. Columns count bytes.
  explicit Client(const Toolkit &toolkit, protocol::Settings settings = {},
                  WorkerLimits workerLimits = {});

  /// Opens MLIR or LLVM IR, as text or not, or `-` for standard input, and gives the URI to ask
  /// about. An error names the file.
  void open(const std::string &path, std::function<void(protocol::Expected<std::string>)> then);
  void replaceText(const std::string &uri, std::string_view text);
  /// The text of an open document.
  const text::Source &source(const std::string &uri) const;
  /// The file is LLVM IR, so the document's lines are not the file's.
  bool isImported(const std::string &uri) const { return imported.contains(uri); }
  /// The document's workers end once its requests have their replies, or go on to the next file.
  void close(const std::string &uri);

  using OnProgress = std::function<void(std::size_t done, std::size_t total)>;
  /// Sends any method of the table.
  void send(const std::string &method, const protocol::RawJson &params, MethodCall::OnReply onReply,
            OnProgress onProgress = {});

  template <typename Result, typename Params>
  void ask(const std::string &method, const Params &params,
           std::function<void(protocol::Expected<Result>)> onReply, OnProgress onProgress = {}) {
    send(
        method, protocol::encode(params),
        [onReply = std::move(onReply)](const protocol::Expected<protocol::RawJson> &json) {
          onReply(json ? protocol::decodeText<Result>(json->text) : json.error());
        },
        std::move(onProgress));
  }

  /// The name of the step that a lane of an open document is in, if any.
  std::string activity(const std::string &uri, Lane lane) const;
  /// Calls `tick` at intervals from now on. `run` does not wait for it.
  void every(std::chrono::milliseconds interval, std::function<void()> tick);

  /// Runs the event loop until nothing is left to wait for.
  void run();

private:
  using Job = std::list<Task>::iterator;
  void finish(Job job);
  std::shared_ptr<StoredDocument> store(const std::string &uri, std::string_view text);

  Server server;
  Dispatcher dispatcher;
  /// Closed, with workers that the next files may have.
  std::vector<std::shared_ptr<StoredDocument>> unused;
  std::list<Task> jobs;
  Task nextTick;
  std::set<std::string> imported;
};

} // namespace irlens
