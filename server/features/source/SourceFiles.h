/// Finds and quotes the files that locations name.
#pragma once

#include "protocol/Explain.h"
#include "server/features/MethodCall.h"

namespace irlens {

constexpr std::string_view locationAdvice =
    "Compile with -g, or print the IR with --mlir-print-debuginfo.";

/// A larger file is not quoted.
constexpr std::size_t maxSourceFileBytes = std::size_t{32} << 20;

/// `path` itself, and then the ends of it under the document's folder, longest first: IR and its
/// source are often moved together, or compiled in a container.
std::vector<std::string> whereToLook(const std::string &documentUri, const std::string &path);

/// Gives each place its text, and the path at which its file was found. A place whose file the
/// client may not have read stays as it is, like one whose file is missing. The places must last
/// until `then`.
void quoteSources(MethodCall &call, const std::vector<protocol::QuotedPlace *> &places,
                  const std::function<void()> &then);

} // namespace irlens
