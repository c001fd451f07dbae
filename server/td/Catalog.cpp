#include "server/td/Catalog.h"

#include "server/td/Reader.h"

#include <algorithm>
#include <future>
#include <mutex>
#include <thread>

namespace irlens::td {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds minTimeBetweenSearches{1};
/// Searching takes no more than one part in this of the time.
constexpr int searchShare = 50;
/// Documents can name any number of dialects.
constexpr std::size_t maxDialectsKept = 256;

/// One look at the user's folders.
struct Search {
  std::shared_ptr<const FileSet> files;
  Clock::time_point expiry = Clock::time_point::max();
};

enum class Origin : std::uint8_t { folders, builtIn };
enum class Changes : std::uint8_t { noticed, ignored };

struct Reading {
  Search search;
  std::shared_ptr<const Dialect> dialect;
};

} // namespace

struct PendingDialect::Job {
  std::shared_future<Reading> reading;
  /// Stands in until then. May be empty.
  Reading earlier;
  Clock::time_point start = Clock::now();

  bool isDone() const {
    return reading.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }
};

namespace {

using Job = PendingDialect::Job;

struct Catalog {
  /// For all members, and never held during work.
  std::mutex mutex;
  std::vector<std::string> folders;
  Search latest;
  std::map<std::pair<Origin, std::string>, std::shared_ptr<const Job>> jobs;
  /// Held during a search, so that one serves all who wait.
  std::mutex searching;
};

/// Never destroyed, since a thread may be using it when the program ends.
Catalog &catalog() {
  static auto *const made = new Catalog;
  return *made;
}

Search currentSearch() {
  const std::lock_guard searching(catalog().searching);
  std::unique_lock lock(catalog().mutex);
  const std::vector<std::string> searched = catalog().folders;
  Search search = catalog().latest;
  lock.unlock();
  const Clock::time_point start = Clock::now();
  if (search.files && start < search.expiry)
    return search;
  FileSet files = FileSet::search(searched, search.files.get());
  if (!search.files || !(files == *search.files))
    search.files = std::make_shared<FileSet>(std::move(files));
  if (const Clock::time_point end = Clock::now(); !searched.empty())
    search.expiry =
        end + std::max<Clock::duration>(minTimeBetweenSearches, searchShare * (end - start));
  lock.lock();
  if (searched == catalog().folders)
    catalog().latest = search;
  return search;
}

Reading read(Origin origin, const std::string &name, const Reading &earlier) {
  if (origin == Origin::builtIn)
    return {{}, std::make_shared<Dialect>(readDialect(FileSet::builtIn(), name))};
  const Search search = currentSearch();
  if (search.files == earlier.search.files)
    return {search, earlier.dialect};
  return {search, std::make_shared<Dialect>(readDialect(*search.files, name))};
}

std::shared_ptr<const Job> request(Origin origin, const std::string &name, Changes changes) {
  std::unique_lock lock(catalog().mutex);
  auto &jobs = catalog().jobs;
  Reading earlier;
  if (const auto known = jobs.find({origin, name}); known != jobs.end()) {
    const Job &job = *known->second;
    if (changes == Changes::ignored || !job.isDone() ||
        Clock::now() < job.reading.get().search.expiry)
      return known->second;
    earlier = job.reading.get();
  }
  if (jobs.size() >= maxDialectsKept)
    std::erase_if(jobs, [](const auto &named) {
      return named.second->isDone() && named.second->reading.get().dialect->ops.empty();
    });
  const auto task = std::make_shared<std::packaged_task<Reading()>>(
      [origin, name, earlier] { return read(origin, name, earlier); });
  const auto job = std::make_shared<Job>(Job{task->get_future().share(), earlier});
  jobs[{origin, name}] = job;
  lock.unlock();
  try {
    std::thread([task] { (*task)(); }).detach();
  } catch (const std::system_error &) {
    (*task)();
  }
  return job;
}

} // namespace

void setFolders(std::vector<std::string> folders) {
  const std::lock_guard lock(catalog().mutex);
  if (folders == catalog().folders)
    return;
  catalog().folders = std::move(folders);
  catalog().latest = {};
  std::erase_if(catalog().jobs,
                [](const auto &named) { return named.first.first == Origin::folders; });
}

std::vector<std::string> folders() {
  const std::lock_guard lock(catalog().mutex);
  return catalog().folders;
}

PendingDialect::PendingDialect(const std::string &name)
    : jobs{request(Origin::folders, name, Changes::noticed),
           request(Origin::builtIn, name, Changes::noticed)} {}

bool PendingDialect::isWorthWaitingFor(std::chrono::milliseconds patience) const {
  return std::ranges::any_of(jobs, [&](const auto &job) {
    return !job->isDone() && Clock::now() < job->start + patience;
  });
}

bool PendingDialect::isComplete() const { return std::ranges::all_of(jobs, &Job::isDone); }

std::vector<std::shared_ptr<const Dialect>> PendingDialect::definitions() const {
  std::vector<std::shared_ptr<const Dialect>> found;
  for (const std::shared_ptr<const Job> &job : jobs)
    if (const Reading &reading = job->isDone() ? job->reading.get() : job->earlier; reading.dialect)
      found.push_back(reading.dialect);
  return found;
}

std::vector<std::string> dialectsInFolders() {
  const std::lock_guard lock(catalog().mutex);
  return catalog().latest.files ? catalog().latest.files->dialects() : std::vector<std::string>();
}

std::shared_ptr<const OpRecord> findOp(std::string_view name) {
  // What a worker has made of an op's facts lasts as long as the worker, so they must not change.
  for (const Origin origin : {Origin::folders, Origin::builtIn}) {
    const std::shared_ptr<const Dialect> dialect =
        request(origin, std::string(name.substr(0, name.find('.'))), Changes::ignored)
            ->reading.get()
            .dialect;
    if (const auto found = dialect->ops.find(name); found != dialect->ops.end())
      return {dialect, &found->second};
  }
  return nullptr;
}

} // namespace irlens::td
