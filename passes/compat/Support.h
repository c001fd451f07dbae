/// Helpers of LLVM's support library that not every version has under one name.
#pragma once

#include "llvm/ADT/FunctionExtras.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Config/llvm-config.h"

#include <functional>
#include <optional>
#include <string>

namespace irlens::compat {

template <typename Map>
typename Map::mapped_type lookupOr(const Map &map, const typename Map::key_type &key,
                                   typename Map::mapped_type fallback) {
  const auto found = map.find(key);
  return found == map.end() ? fallback : found->second;
}

template <typename Set, typename Range>
void insertAll(Set &set, const Range &range) {
  set.insert(range.begin(), range.end());
}

/// The result calls `action` when it is destroyed.
template <typename Action>
[[nodiscard]] auto atScopeExit(Action action) {
#if LLVM_VERSION_MAJOR >= 22
  return llvm::scope_exit(std::move(action));
#else
  return llvm::make_scope_exit(std::move(action));
#endif
}

/// What a thread pool is given to run.
#if LLVM_VERSION_MAJOR >= 22
using PoolTask = llvm::unique_function<void()>;
#else
using PoolTask = std::function<void()>;
#endif

std::optional<std::string> fileUri(llvm::StringRef absolutePath);

} // namespace irlens::compat
