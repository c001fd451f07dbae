/// What the analyses have to say about an op, in the one form that hover, inlay hints, semantic
/// tokens, code actions and `irlens check` all show.
#pragma once

#include "protocol/Coverage.h"
#include "protocol/Diagnostics.h"

namespace irlens::protocol {

enum class Importance : std::uint8_t {
  /// True of most ops of its kind, such as the next access of an ordinary load.
  detail,
  /// Worth a line in a report.
  remark,
  warning,
};
BOOST_DESCRIBE_ENUM(Importance, detail, remark, warning)

/// Where an op came from, in the file that was compiled. Lines and columns count from 1.
struct SourcePlace {
  /// Absolute, unless nothing says which folder it is in.
  std::string path;
  std::uint32_t line = 0;
  /// As the compiler gave it; 0 if it did not.
  std::uint32_t column = 0;
  auto operator<=>(const SourcePlace &) const = default;
};
BOOST_DESCRIBE_STRUCT(SourcePlace, (), (path, line, column))

struct Link {
  Range range;
  std::string message;
  std::optional<SourcePlace> source;
};
BOOST_DESCRIBE_STRUCT(Link, (), (range, message, source))

/// Every string is plain text, with the user's own names in it.
struct Finding {
  /// The verdict, such as `duplicate`, `kept` or `deadStore`.
  std::string code;
  Importance importance = Importance::remark;
  /// The whole op.
  Range range;
  /// The name of the symbol around the op; empty at module level.
  std::string function;
  /// A few words, for an inlay hint.
  std::string label;
  /// A full sentence.
  std::string message;
  /// The ops to blame or to compare with, the main one first.
  std::vector<Link> links;
  /// The op has no effect on the program, so editors fade it.
  bool unnecessary = false;
  /// The analysis that it is from, such as `cse`.
  std::string kind;
  /// If the op has a location.
  std::optional<SourcePlace> source;
  /// Of `function`, if that is mangled.
  std::optional<std::string> displayName;
};
BOOST_DESCRIBE_STRUCT(Finding, (),
                      (kind, code, importance, range, function, label, message, links, unnecessary,
                       source, displayName))

struct FindingsParams : QueryParams {
  /// All kinds by default.
  std::optional<std::vector<std::string>> kinds;
  /// `detail` by default.
  std::optional<Importance> atLeast;
  /// Only the innermost op here.
  std::optional<Position> position;
};
BOOST_DESCRIBE_STRUCT(FindingsParams, (QueryParams), (kinds, atLeast, position))

struct FindingsResult {
  std::int64_t version = 0;
  std::vector<Finding> findings;
  std::vector<Undecided> undecided;
  /// Of those that overlap the range.
  FunctionCount functions;
};
BOOST_DESCRIBE_STRUCT(FindingsResult, (), (version, findings, undecided, functions))

} // namespace irlens::protocol
