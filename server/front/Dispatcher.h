#pragma once

#include "protocol/JsonRpc.h"
#include "server/front/Server.h"

#include <deque>

namespace irlens {

/// Finds the method and decodes its params. Any thread.
protocol::Expected<MethodTable::Prepared>
prepareRequest(const MethodTable &methods, const std::string &method, const protocol::Json &params);
protocol::Expected<MethodTable::Prepared> prepareRequest(const MethodTable &methods,
                                                         const std::string &method,
                                                         const protocol::RawJson &params);

/// Runs the requests of one client against its documents. Callbacks must not destroy the
/// dispatcher. Destroying it drops the open requests without calling back.
class Dispatcher {
public:
  explicit Dispatcher(Server &server);
  ~Dispatcher();
  Dispatcher(const Dispatcher &) = delete;
  Dispatcher &operator=(const Dispatcher &) = delete;

  struct Request {
    /// Identifies the request to `cancel`.
    std::string key;
    std::string method;
    MethodTable::Prepared prepared;
    /// Called once, perhaps from within `start`.
    MethodCall::OnReply onReply;
    std::function<void(std::size_t done, std::size_t total)> onProgress;
  };
  void start(Request request);
  /// Makes `why` the reply.
  void cancel(const std::string &key, const protocol::Error &why);
  void cancelAll(const protocol::Error &why);
  std::size_t pending() const { return calls.size(); }
  /// How `opened` or `outOfSync` spells a URI, if it has that file; otherwise `uri` itself.
  std::string asOpened(const std::string &uri) const;

  /// The open documents, by URI. A closed one lives on until its requests have their replies.
  std::map<std::string, std::shared_ptr<StoredDocument>> opened;
  /// The documents whose latest text was refused, each with the error that its requests get.
  std::map<std::string, protocol::Error> outOfSync;
  protocol::Encoding encoding = protocol::Encoding::utf16;
  protocol::Settings settings;
  protocol::ClientAbilities abilities;
  /// For a client that waits for all its answers anyway: each document is then parsed only once.
  bool checksInAnalyser = false;

private:
  class RunningCall;

  void startBorrowers();

  Server &server;
  /// Calls that wait to lease a shared document, and the number that hold or are getting a lease.
  std::deque<std::weak_ptr<RunningCall>> borrowers;
  std::size_t borrowing = 0;
  std::multimap<std::string, std::shared_ptr<RunningCall>> calls;
};

} // namespace irlens
