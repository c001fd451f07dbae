/// The call graph of a document as it is written.
#pragma once

#include "protocol/Inlining.h"

namespace irlens::protocol {

/// The client's commands that code lenses name. Both take the arguments `[uri, position]`, the
/// position being the start of a function.
constexpr std::string_view showCallGraphCommand = "irlens.showCallGraph";
constexpr std::string_view showAfterInliningCommand = "irlens.showAfterInlining";

/// A callable op: a function, or a callable region inside one.
struct CallGraphNode {
  /// Its index in `nodes`. Across answers for one version, `range.start` identifies a node.
  std::uint32_t id = 0;
  /// A callable that is not a symbol has its op's name.
  std::string name;
  Range range;
  bool declaration = false;
  /// A chain of calls and references leads here from a public symbol, or from outside any symbol.
  bool reachable = true;
  /// The symbol tables around it, outermost first, if it is in a nested one.
  std::optional<std::vector<std::string>> scope;
  /// True if MLIR cannot read its text. All its edges are then `reference`s, found by name.
  std::optional<bool> notParsed;
  /// True if it is there only as a neighbour, so that its other edges are left out.
  std::optional<bool> frontier;
  /// The demangled `name`, if that is mangled.
  std::optional<std::string> displayName;
};
BOOST_DESCRIBE_STRUCT(CallGraphNode, (),
                      (id, name, range, declaration, reachable, scope, notParsed, frontier,
                       displayName))

enum class EdgeKind : std::uint8_t {
  call,
  /// To a callable nested in this one.
  child,
  /// The address is taken.
  reference,
};
BOOST_DESCRIBE_ENUM(EdgeKind, call, child, reference)

struct CallVerdict {
  CallOutcome outcome = CallOutcome::undecided;
  std::optional<Reason> reason;
};
BOOST_DESCRIBE_STRUCT(CallVerdict, (), (outcome, reason))

struct CallGraphEdge {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  EdgeKind kind = EdgeKind::call;
  /// The ops that make the edge, in text order.
  std::vector<Range> ranges;
  /// On a `call` edge, if they were asked for: one for each of `ranges`.
  std::optional<std::vector<CallVerdict>> verdicts;
};
BOOST_DESCRIBE_STRUCT(CallGraphEdge, (), (from, to, kind, ranges, verdicts))

struct CallGraphScc {
  std::vector<std::uint32_t> nodes;
  bool recursive = false;
  /// How many more members it has, if a part of the graph leaves some out.
  std::optional<std::uint32_t> omitted;
};
BOOST_DESCRIBE_STRUCT(CallGraphScc, (), (nodes, recursive, omitted))

/// `irlens/callGraph`. With a `range`, the nodes that start inside it, with their outgoing edges
/// and the targets of those.
struct CallGraphParams : QueryParams {
  /// Asks for the neighbourhood of the function here instead; empty outside any function.
  std::optional<Position> position;
  /// How many edges away from that function to go, along callees and along callers.
  std::optional<std::uint32_t> depth;
  static constexpr std::uint32_t defaultDepth = 1;
  /// The size at which a neighbourhood stops growing, nearest nodes first.
  std::optional<std::uint32_t> maxNodes;
  static constexpr std::uint32_t defaultMaxNodes = 200;
  /// Adds the rest of that function's SCC to its neighbourhood, as far as `maxNodes` allows.
  std::optional<bool> wholeScc;
  /// Adds the inliner's verdicts. That inlines all that the nodes call, so draw the graph first.
  std::optional<bool> verdicts;
  std::optional<InlinerOptions> options;
};
BOOST_DESCRIBE_STRUCT(CallGraphParams, (QueryParams),
                      (position, depth, maxNodes, wholeScc, verdicts, options))

struct CallGraphResult {
  std::int64_t version = 0;
  /// In text order.
  std::vector<CallGraphNode> nodes;
  std::vector<CallGraphEdge> edges;
  /// Over call and child edges, callees first. Each node is in one, and a part of the graph has
  /// the whole graph's SCCs, cut down to its nodes.
  std::vector<CallGraphScc> sccs;
  /// The function at `position`.
  std::optional<std::uint32_t> focus;
  /// True if `maxNodes` left nodes out.
  std::optional<bool> truncated;
  /// For a neighbourhood, among its nodes and at its `position`.
  std::vector<Undecided> undecided;
};
BOOST_DESCRIBE_STRUCT(CallGraphResult, (),
                      (version, nodes, edges, sccs, focus, truncated, undecided))

} // namespace irlens::protocol
