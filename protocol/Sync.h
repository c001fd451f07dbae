/// The notifications that keep a document's text in step.
#pragma once

#include "protocol/Basics.h"

namespace irlens::protocol {

struct TextDocumentItem {
  std::string uri;
  std::optional<std::int64_t> version;
  /// Points into the message.
  std::string_view text;
};
BOOST_DESCRIBE_STRUCT(TextDocumentItem, (), (uri, version, text))

struct DidOpenParams {
  TextDocumentItem textDocument;
};
BOOST_DESCRIBE_STRUCT(DidOpenParams, (), (textDocument))

struct ChangedDocument {
  std::string uri;
  std::optional<std::int64_t> version;
};
BOOST_DESCRIBE_STRUCT(ChangedDocument, (), (uri, version))

/// Without `range`, the whole text.
struct ContentChange {
  std::optional<Range> range;
  std::string text;
};
BOOST_DESCRIBE_STRUCT(ContentChange, (), (range, text))

struct DidChangeParams {
  ChangedDocument textDocument;
  std::vector<ContentChange> contentChanges;
};
BOOST_DESCRIBE_STRUCT(DidChangeParams, (), (textDocument, contentChanges))

} // namespace irlens::protocol
