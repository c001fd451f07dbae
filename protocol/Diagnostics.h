#pragma once

#include "protocol/Basics.h"

namespace irlens::protocol {

enum class Severity : std::uint8_t { error = 1, warning = 2, information = 3, hint = 4 };

struct RelatedInformation {
  Location location;
  std::string message;
};
BOOST_DESCRIBE_STRUCT(RelatedInformation, (), (location, message))

struct Diagnostic {
  Range range;
  Severity severity = Severity::error;
  std::string code;
  std::string source = "irlens";
  std::string message;
  std::optional<std::vector<RelatedInformation>> relatedInformation;
};
BOOST_DESCRIBE_STRUCT(Diagnostic, (), (range, severity, code, source, message, relatedInformation))

/// The result of `irlens/diagnostics`, and the params of `textDocument/publishDiagnostics`.
struct DiagnosticsResult {
  std::string uri;
  std::int64_t version = 0;
  std::vector<Diagnostic> diagnostics;
  /// The user's compiler, if that has read some of the text.
  std::optional<std::string> compiler;
};
BOOST_DESCRIBE_STRUCT(DiagnosticsResult, (), (uri, version, diagnostics, compiler))

} // namespace irlens::protocol
