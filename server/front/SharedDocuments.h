#pragma once

#include "protocol/Basics.h"
#include "server/front/EventLoop.h"
#include "server/front/Files.h"
#include "server/front/StoredDocument.h"

namespace irlens {

class Server;

/// The documents that requests name without opening them: files, and texts sent along. They stay
/// parsed between requests, for all connections. A text never stands in for the file of its URI.
class SharedDocuments {
public:
  SharedDocuments(Server &server, Roots roots);
  ~SharedDocuments();

  /// While a lease is held, its document keeps its text and is not evicted.
  using Lease = std::shared_ptr<StoredDocument>;
  using OnLease = std::function<void(protocol::Expected<Lease>)>;
  /// Brings the document up to date with its `text`, or else with the disk, and lends it.
  [[nodiscard]] Task lease(protocol::TextDocument document, OnLease then);

  /// Makes room for one more document of any origin, or says why there is none.
  std::optional<protocol::Error> admit();

  const Roots roots;

private:
  struct Waiter;
  struct Entry;
  using Key = std::pair<Origin, std::string>;

  void schedule(Entry &entry);
  void serveNext(Entry &entry);
  void readDisk(Entry &entry);
  void update(Entry &entry);
  void rebuild(Entry &entry);
  void grant(Entry &entry);
  void answer(Entry &entry, protocol::Expected<Lease> result);
  bool evictOne();
  void sweep();

  Server &server;
  std::map<Key, std::unique_ptr<Entry>> entries;
  Task nextSweep;
};

} // namespace irlens
