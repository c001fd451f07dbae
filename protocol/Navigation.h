/// LSP's requests that the text alone answers.
#pragma once

#include "protocol/Basics.h"

namespace irlens::protocol {

struct ReferenceContext {
  bool includeDeclaration = true;
};
BOOST_DESCRIBE_STRUCT(ReferenceContext, (), (includeDeclaration))

struct ReferenceParams : PositionParams {
  std::optional<ReferenceContext> context;
};
BOOST_DESCRIBE_STRUCT(ReferenceParams, (PositionParams), (context))

enum class HighlightKind : std::uint8_t { read = 2, write = 3 };

struct DocumentHighlight {
  Range range;
  HighlightKind kind = HighlightKind::read;
};
BOOST_DESCRIBE_STRUCT(DocumentHighlight, (), (range, kind))

struct RenameParams : PositionParams {
  std::string newName;
};
BOOST_DESCRIBE_STRUCT(RenameParams, (PositionParams), (newName))

struct PreparedRename {
  Range range;
  std::string placeholder;
};
BOOST_DESCRIBE_STRUCT(PreparedRename, (), (range, placeholder))

enum class SymbolKind : std::uint8_t {
  module = 2,
  namespace_ = 3,
  class_ = 5,
  function = 12,
  variable = 13,
};

struct DocumentSymbol {
  std::string name;
  std::optional<std::string> detail;
  SymbolKind kind = SymbolKind::function;
  Range range;
  Range selectionRange;
  std::vector<DocumentSymbol> children;
};
BOOST_DESCRIBE_STRUCT(DocumentSymbol, (), (name, detail, kind, range, selectionRange, children))

struct WorkspaceSymbolParams {
  std::string query;
};
BOOST_DESCRIBE_STRUCT(WorkspaceSymbolParams, (), (query))

struct SymbolInformation {
  std::string name;
  SymbolKind kind = SymbolKind::function;
  Location location;
  std::optional<std::string> containerName;
};
BOOST_DESCRIBE_STRUCT(SymbolInformation, (), (name, kind, location, containerName))

struct FoldingRange {
  std::uint32_t startLine = 0;
  std::uint32_t endLine = 0;
  std::optional<std::string> kind;
};
BOOST_DESCRIBE_STRUCT(FoldingRange, (), (startLine, endLine, kind))

struct DocumentLink {
  Range range;
  std::string target;
};
BOOST_DESCRIBE_STRUCT(DocumentLink, (), (range, target))

} // namespace irlens::protocol
