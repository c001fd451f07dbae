/// LSP's call hierarchy, and its code lenses where they are filled in later.
#pragma once

#include "protocol/Navigation.h"

namespace irlens::protocol {

struct CallHierarchyItem {
  std::string name;
  SymbolKind kind = SymbolKind::function;
  std::optional<std::string> detail;
  std::string uri;
  Range range;
  Range selectionRange;
  /// The symbol, where `name` is its demangled form.
  std::optional<std::string> data;
};
BOOST_DESCRIBE_STRUCT(CallHierarchyItem, (), (name, kind, detail, uri, range, selectionRange, data))

struct CallHierarchyCallsParams {
  CallHierarchyItem item;
  TextDocument document() const { return {item.uri}; }
};
BOOST_DESCRIBE_STRUCT(CallHierarchyCallsParams, (), (item))

struct IncomingCall {
  CallHierarchyItem from;
  std::vector<Range> fromRanges;
};
BOOST_DESCRIBE_STRUCT(IncomingCall, (), (from, fromRanges))

struct OutgoingCall {
  CallHierarchyItem to;
  std::vector<Range> fromRanges;
};
BOOST_DESCRIBE_STRUCT(OutgoingCall, (), (to, fromRanges))

enum class LensTopic : std::uint8_t { calls, inlining };
BOOST_DESCRIBE_ENUM(LensTopic, calls, inlining)

struct LensData {
  std::string uri;
  LensTopic topic = LensTopic::calls;
};
BOOST_DESCRIBE_STRUCT(LensData, (), (uri, topic))

/// Has its command, or else the data with which `codeLens/resolve` finds it.
struct LazyCodeLens {
  Range range;
  std::optional<Command> command;
  std::optional<LensData> data;

  /// For `codeLens/resolve`, whose params these are.
  std::optional<TextDocument> document() const {
    return data ? std::optional(TextDocument{data->uri}) : std::nullopt;
  }
};
BOOST_DESCRIBE_STRUCT(LazyCodeLens, (), (range, command, data))

/// A lens that has yet to be filled in.
struct UnresolvedLens {
  Range range;
  LensData data;
};
BOOST_DESCRIBE_STRUCT(UnresolvedLens, (), (range, data))

} // namespace irlens::protocol
