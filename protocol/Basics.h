/// Wire types that several methods share.
#pragma once

#include "protocol/Codec.h"
#include "protocol/Position.h"

namespace irlens::protocol {

/// LSP's `TextDocumentIdentifier`, plus the text of a document that the client has not opened.
struct TextDocument {
  std::string uri;
  std::optional<std::string> text;
};
BOOST_DESCRIBE_STRUCT(TextDocument, (), (uri, text))

struct DocumentParams {
  TextDocument textDocument;
};
BOOST_DESCRIBE_STRUCT(DocumentParams, (), (textDocument))

struct PositionParams : DocumentParams {
  Position position;
};
BOOST_DESCRIBE_STRUCT(PositionParams, (DocumentParams), (position))

/// Without `range`, the whole document; with it, the ops that start inside.
struct QueryParams : DocumentParams {
  std::optional<Range> range;
};
BOOST_DESCRIBE_STRUCT(QueryParams, (DocumentParams), (range))

struct Location {
  std::string uri;
  Range range;
};
BOOST_DESCRIBE_STRUCT(Location, (), (uri, range))

struct TextEdit {
  Range range;
  std::string newText;
};
BOOST_DESCRIBE_STRUCT(TextEdit, (), (range, newText))

struct VersionedDocument {
  std::string uri;
  std::int64_t version = 0;
};
BOOST_DESCRIBE_STRUCT(VersionedDocument, (), (uri, version))

struct DocumentEdit {
  VersionedDocument textDocument;
  std::vector<TextEdit> edits;
};
BOOST_DESCRIBE_STRUCT(DocumentEdit, (), (textDocument, edits))

/// In one of its two forms. The second lets a client refuse a stale edit.
struct WorkspaceEdit {
  std::optional<std::map<std::string, std::vector<TextEdit>>> changes;
  std::optional<std::vector<DocumentEdit>> documentChanges;
};
BOOST_DESCRIBE_STRUCT(WorkspaceEdit, (), (changes, documentChanges))

struct Command {
  std::string title;
  std::string command;
  std::optional<std::vector<RawJson>> arguments;
};
BOOST_DESCRIBE_STRUCT(Command, (), (title, command, arguments))

struct CodeLens {
  Range range;
  Command command;
};
BOOST_DESCRIBE_STRUCT(CodeLens, (), (range, command))

/// Why an analysis says what it says. `range` is the op to blame.
struct Reason {
  std::string code;
  std::string message;
  std::optional<Range> range;
};
BOOST_DESCRIBE_STRUCT(Reason, (), (code, message, range))

} // namespace irlens::protocol
