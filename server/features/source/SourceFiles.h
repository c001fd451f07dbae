/// Finds and quotes the files that locations name.
#pragma once

#include "protocol/Explain.h"
#include "server/features/MethodCall.h"

namespace irlens {

constexpr std::string_view locationAdvice =
    "Compile with -g, or print the IR with --mlir-print-debuginfo.";

/// Equal for the findings that say the same of a source line. Messages that name no value, such as
/// those on two calls, differ in what the source has.
template <typename Finding>
std::string verdictOf(const Finding &finding) {
  const bool namesValue = finding.message.find('%') != std::string::npos;
  return finding.kind + ' ' + finding.code + ' ' + (namesValue ? "" : finding.message);
}

/// A larger file is not quoted.
constexpr std::size_t maxSourceFileBytes = std::size_t{32} << 20;

/// `path` itself, and then the ends of it under the document's folder, longest first: IR and its
/// source are often moved together, or compiled in a container.
std::vector<std::string> whereToLook(const std::string &documentUri, const std::string &path);

/// A file of the IR is matched to the one that was asked for by the end of its path. Gives the
/// reason if they are two files after all: both can be read, and they differ.
void findIfOtherFile(MethodCall &call, const std::optional<protocol::SourceLine> &wanted,
                     const std::optional<protocol::SourcePlace> &matched,
                     const std::function<void(const std::optional<protocol::Reason> &)> &then);

/// Gives each place its text, and the path at which its file was found. A place whose file the
/// client may not have read stays as it is, like one whose file is missing. The places must last
/// until `then`.
void quoteSources(MethodCall &call, const std::vector<protocol::QuotedPlace *> &places,
                  const std::function<void()> &then);

} // namespace irlens
