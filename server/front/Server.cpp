#include "server/front/Server.h"

#include "server/platform/Memory.h"
#include "server/worker/Worker.h"

namespace irlens {

Server::Server(const Toolkit &toolkit, Limits limits, Roots roots, WorkerLimits workerLimits)
    : methods(withStatus(toolkit.methods, *this)), limits(limits),
      zygote([&](int socket, int page) { runWorker(socket, page, toolkit.registry, methods); }),
      spawner(loop, zygote, workerLimits), shared(*this, std::move(roots)) {
  platform::returnLargeBlocksAtOnce();
}

std::shared_ptr<Resident> Server::makeResident(std::string uri, Origin origin, text::Source source,
                                               std::int64_t version) {
  // A source is many small blocks, which glibc gives back to the system only when asked.
  const auto release = [](const Resident *resident) {
    const bool wasLarge = resident->document.source().size() > mebibyte;
    delete resident;
    if (wasLarge)
      platform::returnFreedMemory();
  };
  return {new Resident(census, spawner, std::move(uri), origin, std::move(source), version),
          release};
}

std::uint64_t Server::documentBytes() const {
  std::uint64_t bytes = 0;
  for (const Resident *resident : census.residents)
    bytes += resident->memoryBytes();
  return bytes;
}

} // namespace irlens
