/// Hover, inlay hints, semantic tokens and completion.
#pragma once

#include "protocol/Basics.h"

namespace irlens::protocol {

struct MarkupContent {
  std::string kind = "markdown";
  std::string value;
};
BOOST_DESCRIBE_STRUCT(MarkupContent, (), (kind, value))

struct Hover {
  MarkupContent contents;
  Range range;
};
BOOST_DESCRIBE_STRUCT(Hover, (), (contents, range))

struct InlayHintLabelPart {
  std::string value;
  std::optional<Location> location;
};
BOOST_DESCRIBE_STRUCT(InlayHintLabelPart, (), (value, location))

struct InlayHint {
  Position position;
  std::vector<InlayHintLabelPart> label;
  /// Plain text.
  std::string tooltip;
  bool paddingLeft = true;
};
BOOST_DESCRIBE_STRUCT(InlayHint, (), (position, label, tooltip, paddingLeft))

struct SemanticTokens {
  std::vector<std::uint32_t> data;
};
BOOST_DESCRIBE_STRUCT(SemanticTokens, (), (data))

/// Only from the first version of LSP, 1 to 18, which every client knows.
enum class CompletionKind : std::uint8_t {
  function = 3,
  field = 5,
  variable = 6,
  class_ = 7,
  module = 9,
  value = 12,
  keyword = 14,
  reference = 18,
};

struct CompletionItem {
  std::string label;
  CompletionKind kind = CompletionKind::keyword;
  std::optional<std::string> detail;
  std::string sortText;
  TextEdit textEdit;
  std::optional<MarkupContent> documentation;
};
BOOST_DESCRIBE_STRUCT(CompletionItem, (), (label, kind, detail, sortText, textEdit, documentation))

struct CompletionList {
  bool isIncomplete = false;
  std::vector<CompletionItem> items;
};
BOOST_DESCRIBE_STRUCT(CompletionList, (), (isIncomplete, items))

} // namespace irlens::protocol
