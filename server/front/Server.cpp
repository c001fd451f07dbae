#include "server/front/Server.h"

#include "server/platform/Memory.h"
#include "server/worker/Worker.h"

#include <algorithm>

namespace irlens {

Server::Server(const Toolkit &toolkit, Limits limits, Roots roots, WorkerLimits workerLimits)
    : methods(withStatus(toolkit.methods, *this)), limits(limits),
      zygote([&](int socket, int page) { runWorker(socket, page, toolkit.registry, methods); }),
      spawner(loop, zygote, workerLimits), shared(*this, std::move(roots)) {
  platform::returnLargeBlocksAtOnce();
  returnLibraryPagesWhenIdle();
}

/// Only workers run MLIR. This takes a few milliseconds, which no diagnostics should wait for.
void Server::returnLibraryPagesWhenIdle() {
  tidying = loop.after(std::chrono::milliseconds(100), [this] {
    if (std::ranges::any_of(documents.all, [](const StoredDocument *stored) {
          return stored->document.isBusy(Lane::checker);
        }))
      returnLibraryPagesWhenIdle();
    else
      platform::returnLibraryPages();
  });
}

std::shared_ptr<StoredDocument> Server::makeStoredDocument(std::string uri, Origin origin,
                                                           text::Source source,
                                                           std::int64_t version) {
  // A source is many small blocks, which glibc gives back to the system only when asked.
  const auto release = [](const StoredDocument *stored) {
    const bool wasLarge = stored->document.source().size() > mebibyte;
    delete stored;
    if (wasLarge)
      platform::returnFreedMemory();
  };
  return {
      new StoredDocument(documents, spawner, std::move(uri), origin, std::move(source), version),
      release};
}

std::uint64_t Server::documentBytes() const {
  std::uint64_t bytes = 0;
  for (const StoredDocument *stored : documents.all)
    bytes += stored->memoryBytes();
  return bytes;
}

} // namespace irlens
