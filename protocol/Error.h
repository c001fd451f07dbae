#pragma once

#include <boost/system/result.hpp>

#include <cstdlib>
#include <string>

namespace irlens::protocol {

/// The codes of JSON-RPC 2.0 and LSP 3.17.
enum class ErrorCode : int {
  parseError = -32700,
  invalidRequest = -32600,
  methodNotFound = -32601,
  invalidParams = -32602,
  internalError = -32603,
  serverNotInitialized = -32002,
  requestFailed = -32803,
  contentModified = -32801,
  requestCancelled = -32800,
};

struct Error {
  ErrorCode code = ErrorCode::requestFailed;
  std::string message;
};

/// Newer Boost calls this, by name, when a failed result is read with `*`, which is our bug.
// NOLINTNEXTLINE(readability-identifier-naming)
[[noreturn]] inline void throw_exception_from_error(const Error & /*error*/,
                                                    const boost::source_location & /*where*/) {
  std::abort();
}

/// The outcome of a request. Read it with `*` or `error()`, after testing it.
template <typename T>
using Expected = boost::system::result<T, Error>;

} // namespace irlens::protocol
