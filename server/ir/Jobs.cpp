#include "server/ir/Jobs.h"

#include "passes/common/Threads.h"
#include "server/ir/Fingerprint.h"
#include "server/platform/Faults.h"

#include "mlir/IR/MLIRContext.h"
#include "llvm/Support/ThreadPool.h"

#include <numeric>

namespace irlens::ir {

/// The context's uniquing tables stop scaling at about this many.
static constexpr unsigned maxThreads = 6;

void Jobs::add(std::uint64_t fingerprint, std::size_t size) {
  step.fingerprint = mix(step.fingerprint, fingerprint);
  step.bytes += size;
  bytes.push_back(size);
}

bool Jobs::areWorthSharing() const {
  constexpr std::size_t minBytes = 48 << 10;
  return !keepOrder && bytes.size() > 1 && step.bytes >= minBytes;
}

std::vector<char> attemptAll(mlir::MLIRContext &context, Guard &guard, const Jobs &jobs,
                             llvm::function_ref<bool(std::size_t)> attempt) {
  std::vector<std::size_t> order(jobs.bytes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](std::size_t job) { return jobs.bytes[job]; });
  std::vector<char> succeeded(order.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    platform::prepareThreadForFaults();
    for (std::size_t at = next++; at < order.size(); at = next++)
      succeeded[order[at]] = static_cast<char>(attempt(order[at]));
  };
  guard.run(jobs.step, [&] {
    if (!jobs.areWorthSharing()) {
      work();
      return;
    }
    llvm::ThreadPoolInterface &pool = passes::threadPool();
    context.setThreadPool(pool);
    llvm::ThreadPoolTaskGroup group(pool);
    for (unsigned count = std::min(pool.getMaxConcurrency(), maxThreads); count > 1; --count)
      group.async(work);
    work();
    group.wait();
    context.disableMultithreading();
  });
  return succeeded;
}

} // namespace irlens::ir
