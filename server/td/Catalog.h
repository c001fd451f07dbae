/// The ops that `.td` files define: the files that were installed with MLIR, of which the program
/// has a copy, and those in the user's folders, which take precedence. A process has one catalog,
/// and any thread may use it. A dialect is read when it is first asked for.
#pragma once

#include "server/td/OpRecord.h"

#include <array>
#include <chrono>
#include <map>
#include <memory>
#include <string_view>

namespace irlens::td {

struct Dialect {
  std::map<std::string, OpRecord, std::less<>> ops;
  /// The first thing that was wrong in each file that could not be read whole.
  std::vector<std::string> problems;
};

/// A dialect that another thread may still be reading.
class PendingDialect {
public:
  /// Changes on disk show after a second, or later in folders that are slow to search.
  explicit PendingDialect(const std::string &name);

  /// Something is still being read, and has been for less than `patience`.
  bool isWorthWaitingFor(std::chrono::milliseconds patience) const;
  bool isComplete() const;
  /// What there is by now: the user's definitions first, then MLIR's.
  std::vector<std::shared_ptr<const Dialect>> definitions() const;

  struct Job;

private:
  std::array<std::shared_ptr<const Job>, 2> jobs;
};

/// Starts no thread, so it may be called before the zygote is forked.
void setFolders(std::vector<std::string> folders);
std::vector<std::string> folders();

/// The names of the dialects in the user's folders, as far as those have been searched.
std::vector<std::string> dialectsInFolders();

/// Null if no file defines the op. Waits, but takes none of this process's time for TableGen.
/// Reading needs a child process, so a worker in the sandbox knows only the dialects that it asked
/// for before.
std::shared_ptr<const OpRecord> findOp(std::string_view name);

} // namespace irlens::td
