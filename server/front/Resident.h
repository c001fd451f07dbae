#pragma once

#include "server/front/Document.h"

#include <chrono>
#include <list>

namespace irlens {

class Resident;

enum class Origin : std::uint8_t {
  /// Opened by one connection, and private to it.
  opened,
  file,
  /// Sent with a request.
  text,
  /// A copy of a shared document whose worker is busy for another client.
  spare,
};
BOOST_DESCRIBE_ENUM(Origin, opened, file, text, spare)

/// Every document that the front holds.
struct Census {
  std::list<const Resident *> residents;
  /// What the documents that are gone had counted.
  std::uint64_t parsedUnits = 0;
  std::uint64_t reusedUnits = 0;
  std::uint64_t evictions = 0;
};

/// A document that is in the census for as long as it lives.
class Resident {
public:
  Resident(Census &census, Spawner &spawner, std::string uri, Origin origin, text::Source source,
           std::int64_t version)
      : document(spawner, std::move(source), version), uri(std::move(uri)), origin(origin),
        census(census), place(census.residents.insert(census.residents.end(), this)) {}
  ~Resident() {
    const DocumentStats stats = document.stats();
    census.parsedUnits += stats.parsedUnits;
    census.reusedUnits += stats.reusedUnits;
    census.residents.erase(place);
  }
  Resident(const Resident &) = delete;
  Resident &operator=(const Resident &) = delete;

  std::uint64_t memoryBytes() const {
    return document.source().size() + document.stats().workerBytes;
  }

  /// When a lane's worker last showed that it is getting on.
  std::chrono::steady_clock::time_point &lastHeard(Lane lane) {
    return heard.at(static_cast<std::size_t>(lane));
  }

  Document document;
  const std::string uri;
  const Origin origin;
  /// Both are held by the errands that use them.
  std::weak_ptr<Resident> spare;
  std::weak_ptr<void> spareInMaking;

private:
  std::array<std::chrono::steady_clock::time_point, laneCount> heard;
  Census &census;
  std::list<const Resident *>::iterator place;
};

} // namespace irlens
