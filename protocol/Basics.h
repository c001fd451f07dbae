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

struct WorkspaceEdit {
  std::map<std::string, std::vector<TextEdit>> changes;
};
BOOST_DESCRIBE_STRUCT(WorkspaceEdit, (), (changes))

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
