/// Code actions, and the same fixes for a whole document.
#pragma once

#include "protocol/Findings.h"

namespace irlens::protocol {

/// The params of `irlens/fixAll`.
struct FixAllParams : QueryParams {
  /// The analyses whose findings to fix; all by default.
  std::optional<std::vector<std::string>> kinds;
};
BOOST_DESCRIBE_STRUCT(FixAllParams, (QueryParams), (kinds))

/// One fix can bring about another, so apply the edits and ask again until there are none.
struct FixAllResult {
  std::int64_t version = 0;
  /// In text order, and no two overlap.
  std::vector<TextEdit> edits;
  /// How many ops the edits merge, remove or hoist.
  std::uint32_t fixed = 0;
  std::vector<Undecided> undecided;
};
BOOST_DESCRIBE_STRUCT(FixAllResult, (), (version, edits, fixed, undecided))

/// A diagnostic as a client sends it back. It may come from another server.
struct ClientDiagnostic {
  Range range;
  std::optional<Severity> severity;
  /// A string or a number.
  std::optional<RawJson> code;
  std::optional<std::string> source;
  std::string message;
  std::optional<std::vector<RelatedInformation>> relatedInformation;
};
BOOST_DESCRIBE_STRUCT(ClientDiagnostic, (),
                      (range, severity, code, source, message, relatedInformation))

struct CodeActionContext {
  std::optional<std::vector<ClientDiagnostic>> diagnostics;
  /// The kinds of action that are wanted, with those below them.
  std::optional<std::vector<std::string>> only;
};
BOOST_DESCRIBE_STRUCT(CodeActionContext, (), (diagnostics, only))

struct CodeActionParams : DocumentParams {
  Range range;
  std::optional<CodeActionContext> context;
};
BOOST_DESCRIBE_STRUCT(CodeActionParams, (DocumentParams), (range, context))

/// What `codeAction/resolve` needs to find a fix again.
struct ActionData {
  VersionedDocument document;
  /// Of the function's text, since a document that is opened again counts its versions anew.
  std::string fingerprint;
  /// In bytes, where the op starts.
  std::int64_t offset = 0;
  /// The names of the types of fix.
  std::vector<std::string> kinds;
  bool wholeFunction = false;
};
BOOST_DESCRIBE_STRUCT(ActionData, (), (document, fingerprint, offset, kinds, wholeFunction))

struct CodeAction {
  std::string title;
  std::optional<std::string> kind;
  std::optional<WorkspaceEdit> edit;
  std::optional<ActionData> data;

  /// For `codeAction/resolve`, whose params these are.
  std::optional<TextDocument> document() const {
    return data ? std::optional(TextDocument{data->document.uri}) : std::nullopt;
  }
};
BOOST_DESCRIBE_STRUCT(CodeAction, (), (title, kind, edit, data))

} // namespace irlens::protocol
