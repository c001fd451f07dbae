#pragma once

#include "server/features/MethodTable.h"
#include "server/front/Limits.h"
#include "server/front/SharedDocuments.h"
#include "server/front/Spawner.h"
#include "server/front/Status.h"
#include "server/platform/Zygote.h"

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace irlens {

/// The dialects and the methods that workers are started with.
struct Toolkit {
  mlir::DialectRegistry &registry;
  MethodTable methods;
};

/// What all clients of one front share. It forks the zygote, so make it before any thread or secret
/// exists. It outlives every client.
class Server {
public:
  explicit Server(const Toolkit &toolkit, Limits limits = Limits::forOwner(),
                  Roots roots = Roots::everywhere(), WorkerLimits workerLimits = {});

  std::shared_ptr<StoredDocument> makeStoredDocument(std::string uri, Origin origin,
                                                     text::Source source, std::int64_t version);
  /// The memory of all documents: their text and their workers.
  std::uint64_t documentBytes() const;

  const MethodTable methods;
  const Limits limits;
  const platform::Zygote zygote;
  EventLoop loop;
  Spawner spawner;
  DocumentList documents;
  RequestStats requestStats;
  SharedDocuments shared;

private:
  void returnLibraryPagesWhenIdle();

  Task tidying;
};

} // namespace irlens
