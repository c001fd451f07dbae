#include "server/front/Server.h"

#include <malloc.h>

namespace irlens {

Server::Server(const Toolkit &toolkit, Limits limits, Roots roots, WorkerLimits workerLimits)
    : methods(withStatus(toolkit.methods, *this)), limits(limits),
      zygote(toolkit.registry, methods), spawner(loop, zygote, workerLimits),
      shared(*this, std::move(roots)) {
  // Left to itself, glibc would keep the room of a large message in each thread that had one.
  ::mallopt(M_MMAP_THRESHOLD, mebibyte);
  ::mallopt(M_TRIM_THRESHOLD, 2 * mebibyte);
}

std::shared_ptr<Resident> Server::makeResident(std::string uri, Origin origin, text::Source source,
                                               std::int64_t version) {
  // A source is many small blocks, which glibc gives back to the system only when asked.
  const auto release = [](const Resident *resident) {
    const bool wasLarge = resident->document.source().size() > mebibyte;
    delete resident;
    if (wasLarge)
      ::malloc_trim(0);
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
