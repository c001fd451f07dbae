#pragma once

#include "passes/common/Program.h"
#include "server/worker/StatusPage.h"

#include <unordered_map>

namespace irlens {

/// The worker's side of crash recovery: says which step is running, and refuses those that have
/// already cost a worker.
class Guard {
public:
  explicit Guard(StatusPage &status) : status(status) {}

  std::optional<passes::Casualty> run(const passes::Step &step, llvm::function_ref<void()> work);
  void setAside(std::uint64_t key, passes::Casualty casualty) {
    casualties[key] = std::move(casualty);
  }

  StatusPage &status;

private:
  std::unordered_map<std::uint64_t, passes::Casualty> casualties;
};

} // namespace irlens
