#pragma once

#include "server/front/Document.h"

#include <chrono>
#include <list>

namespace irlens {

class StoredDocument;

enum class Origin : std::uint8_t {
  /// Opened by one connection, and private to it.
  opened,
  file,
  /// Sent with a request.
  text,
  /// A copy of a shared document whose worker is busy for another client, or a request's own text.
  spare,
};
BOOST_DESCRIBE_ENUM(Origin, opened, file, text, spare)

/// Every document that the front holds.
struct DocumentList {
  std::list<const StoredDocument *> all;
  /// Totals of the documents that have been closed or evicted.
  std::uint64_t parsedUnits = 0;
  std::uint64_t reusedUnits = 0;
  std::uint64_t evictions = 0;
};

/// A document that is in the `DocumentList` for as long as it lives.
class StoredDocument {
public:
  StoredDocument(DocumentList &documents, Spawner &spawner, std::string uri, Origin origin,
                 text::Source source, std::int64_t textVersion)
      : document(spawner, std::move(source), textVersion), uri(std::move(uri)), origin(origin),
        documents(documents), place(documents.all.insert(documents.all.end(), this)) {}
  ~StoredDocument() {
    const DocumentStats stats = document.stats();
    documents.parsedUnits += stats.parsedUnits;
    documents.reusedUnits += stats.reusedUnits;
    documents.all.erase(place);
  }
  StoredDocument(const StoredDocument &) = delete;
  StoredDocument &operator=(const StoredDocument &) = delete;

  std::uint64_t memoryBytes() const { return document.source().size() + document.workerBytes(); }

  /// When a lane's worker last reported progress or answered.
  std::chrono::steady_clock::time_point &lastHeard(Lane lane) {
    return heard.at(static_cast<std::size_t>(lane));
  }

  Document document;
  std::string uri;
  const Origin origin;
  /// The spare copy and the task that makes it are owned by the requests that use them.
  std::weak_ptr<StoredDocument> spare;
  std::weak_ptr<void> spareInMaking;

private:
  std::array<std::chrono::steady_clock::time_point, laneCount> heard;
  DocumentList &documents;
  std::list<const StoredDocument *>::iterator place;
};

} // namespace irlens
