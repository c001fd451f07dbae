/// From a line of the IR, or of the source that it was compiled from, to its ops and their
/// verdicts. Every `line` here counts from 1.
#pragma once

#include "protocol/Findings.h"

namespace irlens::protocol {

struct SourceLine {
  /// Absolute, or the end of a path. By default, the file that the document was compiled from.
  std::optional<std::string> path;
  std::uint32_t line = 0;
};
BOOST_DESCRIBE_STRUCT(SourceLine, (), (path, line))

/// `irlens/opsOnLine`. Exactly one of the three is given.
struct LineParams : DocumentParams {
  /// The ops that came from this line, or through a call on it.
  std::optional<SourceLine> source;
  /// The ops that start on this line of the document, or else the one that goes on there.
  std::optional<std::uint32_t> line;
  /// The innermost op here.
  std::optional<Position> position;
};
BOOST_DESCRIBE_STRUCT(LineParams, (DocumentParams), (source, line, position))

struct OpOnLine {
  Range range;
  /// Such as `arith.addi`.
  std::string name;
  std::optional<SourcePlace> source;
};
BOOST_DESCRIBE_STRUCT(OpOnLine, (), (range, name, source))

struct OpsOnLineResult {
  std::int64_t version = 0;
  /// The line's own ops in text order, and then those that came through a call on it.
  std::vector<OpOnLine> ops;
  static constexpr std::size_t mostOps = 1000;
  /// How many there are, even past `mostOps`.
  std::uint64_t total = 0;
  /// The source line that was asked for, with its path as the document has it.
  std::optional<SourcePlace> source;
  /// There if `ops` is empty.
  std::optional<Reason> whyNone;
};
BOOST_DESCRIBE_STRUCT(OpsOnLineResult, (), (version, ops, total, source, whyNone))

/// `irlens/explain`
struct ExplainParams : LineParams {
  /// How many ops to skip, and how many to give.
  std::optional<std::uint32_t> offset;
  std::optional<std::uint32_t> limit;
  static constexpr std::uint32_t defaultLimit = 5;
};
BOOST_DESCRIBE_STRUCT(ExplainParams, (LineParams), (offset, limit))

struct QuotedPlace : SourcePlace {
  /// The line without its indentation, if the file can be read and the result has not shown it yet.
  std::optional<std::string> text;
};
BOOST_DESCRIBE_STRUCT(QuotedPlace, (SourcePlace), (text))

/// A `Link`, in short.
struct ExplainedLink {
  std::uint32_t line = 0;
  std::string message;
  std::optional<SourcePlace> source;
};
BOOST_DESCRIBE_STRUCT(ExplainedLink, (), (line, message, source))

/// A `Finding`, in short.
struct ExplainedFinding {
  std::string kind;
  std::string code;
  Importance importance = Importance::remark;
  std::string label;
  std::string message;
  /// The first few, but for those that `message` has already.
  std::vector<ExplainedLink> links;
  std::optional<std::uint64_t> moreLinks;
};
BOOST_DESCRIBE_STRUCT(ExplainedFinding, (),
                      (kind, code, importance, label, message, links, moreLinks))

struct ExplainedOp {
  std::uint32_t line = 0;
  /// Where it starts.
  Position position;
  std::string name;
  /// Its first line without its location, shortened.
  std::string text;
  /// The symbol around it, and its demangled form if it is mangled.
  std::optional<std::string> function;
  std::optional<std::string> displayName;
  /// Of its results, if it has any and is parsed.
  std::optional<std::string> type;
  std::optional<std::uint64_t> uses;
  std::optional<std::string> variable;
  std::optional<QuotedPlace> source;
  /// The first few places after `source` in its location: the calls that it came through, or what
  /// it was fused with.
  std::optional<std::vector<SourcePlace>> via;
  std::vector<ExplainedFinding> findings;
};
BOOST_DESCRIBE_STRUCT(ExplainedOp, (),
                      (line, position, name, text, function, displayName, type, uses, variable,
                       source, via, findings))

struct ExplainResult {
  std::int64_t version = 0;
  /// As in `OpsOnLineResult`.
  std::optional<QuotedPlace> source;
  /// Those with a warning or a remark come first.
  std::vector<ExplainedOp> ops;
  /// Of all the line's ops: how many there are, how many were looked at, which is at most
  /// `mostOps`, and how many of those have a warning or a remark.
  std::uint64_t total = 0;
  std::uint64_t examined = 0;
  std::uint64_t remarkable = 0;
  std::optional<Reason> whyNone;
  /// The first few functions of those ops that have no answer.
  std::vector<Undecided> undecided;
};
BOOST_DESCRIBE_STRUCT(ExplainResult, (),
                      (version, source, ops, total, examined, remarkable, whyNone, undecided))

} // namespace irlens::protocol
