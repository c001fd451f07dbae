/// Tells MLIR from the other files that commands are given by mistake.
#pragma once

#include "protocol/Diagnostics.h"
#include "server/text/Source.h"

namespace irlens {

/// By the file's extension.
bool isMlirPath(const std::string &path);
bool isLlvmPath(const std::string &path);

/// Each gives the one line to print in place of a report.
std::optional<std::string> complaintIfBinary(const std::string &path, std::string_view bytes);
std::optional<std::string> complaintIfBinary(const std::string &path, const text::Source &source);
/// `diagnostics` are in text order, and their columns count bytes.
std::optional<std::string>
complaintIfOtherText(const std::string &path, const text::Source &source,
                     const std::vector<protocol::Diagnostic> &diagnostics);

} // namespace irlens
