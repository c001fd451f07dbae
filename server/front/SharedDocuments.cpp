#include "server/front/SharedDocuments.h"

#include "server/front/Loader.h"
#include "server/front/Log.h"
#include "server/front/Server.h"
#include "server/text/Difference.h"

#include <deque>

namespace irlens {

using namespace std::chrono_literals;
using protocol::Expected;

/// How long a new text waits for requests on the old one, before it gets a document of its own.
static constexpr auto patience = 250ms;
/// File times are coarse, so a file this fresh can change again and keep its stamp.
static constexpr auto stampGrain = 20ms;
static constexpr auto sweepDelay = 100ms;

struct SharedDocuments::Waiter {
  protocol::TextDocument document;
  OnLease then;
};

/// Serves its waiters one at a time, in order, so that each gets the text that it asked about.
struct SharedDocuments::Entry {
  Key key;
  std::shared_ptr<StoredDocument> stored;
  std::weak_ptr<StoredDocument> lent;
  /// The stamp of the file that `stored` was read from, unless it was too fresh to trust.
  std::optional<platform::FileStamp> stamp;
  std::chrono::steady_clock::time_point lastUsed;

  std::deque<std::weak_ptr<Waiter>> waiters;
  /// Set while the first waiter is being served.
  Task step;
  /// What the first waiter needs the document to hold.
  std::string wantedText;
  std::optional<platform::FileStamp> wantedStamp;
  /// Set while the first waiter waits for the leases to end.
  std::shared_ptr<std::function<void()>> onReturn = std::make_shared<std::function<void()>>();
};

SharedDocuments::SharedDocuments(Server &server, Roots roots)
    : roots(std::move(roots)), server(server) {}

SharedDocuments::~SharedDocuments() = default;

Task SharedDocuments::lease(protocol::TextDocument document, OnLease then) {
  Key key{Origin::text, document.uri};
  if (!document.text) {
    const auto file = roots.find(document.uri);
    if (!file)
      return server.loop.soon([then = std::move(then), error = file.error()] { then(error); });
    key = {Origin::file, uriOfPath((*file)->path)};
  }
  std::unique_ptr<Entry> &entry = entries[key];
  if (!entry)
    entry = std::make_unique<Entry>(Entry{.key = key});
  auto waiter = std::make_shared<Waiter>(Waiter{std::move(document), std::move(then)});
  entry->waiters.push_back(waiter);
  schedule(*entry);
  return waiter;
}

void SharedDocuments::schedule(Entry &entry) {
  if (!entry.step && (!entry.waiters.empty() || !entry.stored))
    entry.step = server.loop.soon([this, &entry] { serveNext(entry); });
}

void SharedDocuments::serveNext(Entry &entry) {
  if (entry.waiters.empty()) {
    entries.erase(entries.find(entry.key));
    return;
  }
  const std::shared_ptr<Waiter> waiter = entry.waiters.front().lock();
  if (!waiter) {
    answer(entry, Lease());
  } else if (std::optional<std::string> &text = waiter->document.text) {
    entry.wantedText = std::move(*text);
    update(entry);
  } else {
    readDisk(entry);
  }
}

void SharedDocuments::readDisk(Entry &entry) {
  const auto found = roots.find(entry.key.second);
  if (!found) {
    answer(entry, found.error());
    return;
  }
  const std::shared_ptr<FoundFile> &file = *found;
  if (entry.stored && entry.stamp == file->stamp) {
    grant(entry);
    return;
  }
  const auto age = std::chrono::system_clock::now() - file->stamp.changed;
  entry.wantedStamp =
      std::chrono::abs(age) > stampGrain ? std::optional(file->stamp) : std::nullopt;
  entry.step = loadText(
      server, [file, most = server.limits.messageBytes] { return file->read(most); },
      [this, &entry](Expected<std::string> text) {
        if (!text) {
          answer(entry, text.error());
          return;
        }
        entry.wantedText = std::move(*text);
        update(entry);
      });
}

void SharedDocuments::update(Entry &entry) {
  *entry.onReturn = nullptr;
  if (!entry.stored) {
    rebuild(entry);
    return;
  }
  Document &document = entry.stored->document;
  const std::vector<text::Hunk> hunks = text::difference(document.source(), entry.wantedText);
  if (text::replacementBytes(hunks) > largestEdit) {
    rebuild(entry);
    return;
  }
  if (!hunks.empty()) {
    if (!entry.lent.expired()) {
      *entry.onReturn = [this, &entry] {
        entry.step = server.loop.soon([this, &entry] { update(entry); });
      };
      entry.step = server.loop.after(patience, [this, &entry] { rebuild(entry); });
      return;
    }
    document.replaceText(entry.wantedText, document.version() + 1);
  }
  entry.stamp = entry.wantedStamp;
  grant(entry);
}

void SharedDocuments::rebuild(Entry &entry) {
  *entry.onReturn = nullptr;
  entry.step =
      buildSource(server.loop, std::move(entry.wantedText), [this, &entry](text::Source source) {
        if (const std::optional<protocol::Error> refusal = admit()) {
          answer(entry, *refusal);
          return;
        }
        const std::int64_t version = entry.stored ? entry.stored->document.version() + 1 : 1;
        entry.stored = server.makeStoredDocument(entry.key.second, entry.key.first,
                                                 std::move(source), version);
        entry.lent.reset();
        entry.stamp = entry.wantedStamp;
        grant(entry);
      });
}

void SharedDocuments::grant(Entry &entry) {
  Lease lease = entry.lent.lock();
  if (!lease) {
    // All borrowers share one count, whose end says that the document is idle.
    lease = Lease(entry.stored.get(), [this, stored = entry.stored,
                                       onReturn = entry.onReturn](StoredDocument *) mutable {
      stored.reset();
      if (*onReturn)
        (*onReturn)();
      if (!nextSweep)
        nextSweep = server.loop.after(sweepDelay, [this] { sweep(); });
    });
    entry.lent = lease;
  }
  entry.lastUsed = std::chrono::steady_clock::now();
  answer(entry, std::move(lease));
}

void SharedDocuments::answer(Entry &entry, Expected<Lease> result) {
  const std::shared_ptr<Waiter> waiter = entry.waiters.front().lock();
  entry.waiters.pop_front();
  std::string().swap(entry.wantedText);
  entry.step.reset();
  schedule(entry);
  if (waiter)
    waiter->then(std::move(result));
}

std::optional<protocol::Error> SharedDocuments::admit() {
  while (server.documents.all.size() >= server.limits.documents)
    if (!evictOne())
      return protocol::Error{protocol::ErrorCode::requestFailed,
                             "the daemon is at its limit of " +
                                 std::to_string(server.limits.documents) + " documents"};
  return std::nullopt;
}

bool SharedDocuments::evictOne() {
  const Entry *oldest = nullptr;
  for (const auto &[key, entry] : entries)
    if (!entry->step && entry->lent.expired() &&
        (oldest == nullptr || entry->lastUsed < oldest->lastUsed))
      oldest = entry.get();
  if (oldest == nullptr)
    return false;
  log(LogLevel::info, "evicting", oldest->key.second);
  entries.erase(entries.find(oldest->key));
  ++server.documents.evictions;
  return true;
}

void SharedDocuments::sweep() {
  while (server.documentBytes() > server.limits.memoryBytes && evictOne()) {
  }
  // Workers also grow between requests, and so do the documents that clients have open.
  nextSweep.reset();
  if (!entries.empty())
    nextSweep = server.loop.after(10 * sweepDelay, [this] { sweep(); });
}

} // namespace irlens
