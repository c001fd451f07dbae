/// What `mlir-opt --inline` does to a document, and why.
#pragma once

#include "protocol/Coverage.h"
#include "protocol/Settings.h"

namespace irlens::protocol {

enum class CallOutcome : std::uint8_t {
  inlined,
  kept,
  /// Simplified away, or its caller is dead.
  removed,
  undecided,
};
BOOST_DESCRIBE_ENUM(CallOutcome, inlined, kept, removed, undecided)

/// The demangled form of each mangled symbol in a result. Left out if there is none.
using DisplayNames = std::optional<std::map<std::string, std::string>>;

struct InlineCall {
  /// The call op as it is written; for an exposed call, that is in some callee's body.
  Range range;
  /// The function in which it was judged.
  std::string caller;
  /// Empty for an indirect call.
  std::string callee;
  CallOutcome outcome = CallOutcome::undecided;
  /// Always there, unless it was inlined. docs/inlining.md lists the codes.
  std::optional<Reason> reason;
  /// The iteration that inlined it, counted from 1.
  std::optional<std::uint32_t> round;
  /// The callees whose inlining brought this call here, outermost first.
  std::vector<std::string> history;
  /// Calls that arrived with the callee's body and were judged again here.
  std::vector<InlineCall> exposed;
};
BOOST_DESCRIBE_STRUCT(InlineCall, (),
                      (range, caller, callee, outcome, reason, round, history, exposed))

enum class FunctionFate : std::uint8_t {
  kept,
  /// Its body was moved into its last caller.
  moved,
  /// Nothing used it any more.
  erased,
  undecided,
};
BOOST_DESCRIBE_ENUM(FunctionFate, kept, moved, erased, undecided)

/// What inlining does to one function that has a body.
struct InlineFunction {
  std::string name;
  Range range;
  /// The members of its SCC, itself included, in text order.
  std::vector<std::string> scc;
  bool recursive = false;
  /// As written, each once. The callers are there only under `withUsers`.
  std::optional<std::vector<std::string>> callers;
  std::vector<std::string> callees;
  /// In ops. There is no `sizeAfter` where the function's calls are undecided.
  std::uint64_t sizeBefore = 0;
  std::optional<std::uint64_t> sizeAfter;
  /// Why there is no `sizeAfter`.
  std::optional<Reason> undecided;
  /// Past the budget: roughly the size that it would reach, and the calls that add the most, as
  /// a chain of callees that starts with this function.
  std::optional<std::uint64_t> estimatedSize;
  std::optional<std::vector<std::string>> growth;
  /// The rest is there only under `withUsers`.
  std::optional<FunctionFate> fate;
  std::optional<std::string> movedInto;
  /// Why it has that fate.
  std::optional<Reason> reason;
  /// The demangled `name`, if that is mangled.
  std::optional<std::string> displayName;
};
BOOST_DESCRIBE_STRUCT(InlineFunction, (),
                      (name, range, scc, recursive, callers, callees, sizeBefore, sizeAfter,
                       undecided, estimatedSize, growth, fate, movedInto, reason, displayName))

/// `irlens/inlineHistory`. With a `range`, it costs the functions there and their callees.
struct InlineHistoryParams : QueryParams {
  /// Each one overrides the client's setting.
  std::optional<InlinerOptions> options;
  /// Adds the functions' callers and fates, which can cost all their ancestors. By default, only
  /// where there is no `range`.
  std::optional<bool> withUsers;
};
BOOST_DESCRIBE_STRUCT(InlineHistoryParams, (QueryParams), (options, withUsers))

struct InlineHistoryResult {
  std::int64_t version = 0;
  /// One for each call op written in the text, in text order.
  std::vector<InlineCall> calls;
  /// The functions that start in the range, in text order.
  std::vector<InlineFunction> functions;
  std::vector<Undecided> undecided;
  DisplayNames displayNames;
};
BOOST_DESCRIBE_STRUCT(InlineHistoryResult, (), (version, calls, functions, undecided, displayNames))

/// `irlens/afterInlining`: the function around `position`, as it is once its calls are inlined.
/// Fails with `requestFailed`, and says why, where there is no function or it is undecided.
struct AfterInliningParams : PositionParams {
  std::optional<InlinerOptions> options;
};
BOOST_DESCRIBE_STRUCT(AfterInliningParams, (PositionParams), (options))

/// Where one op of `AfterInliningResult::text` came from.
struct InlinedOp {
  /// The zero-based line of `text` on which the op starts.
  std::uint32_t line = 0;
  /// The op in the document that it is a copy of, or was made from. Missing for an op whose
  /// origin MLIR dropped, such as a shared constant.
  std::optional<Range> source;
  /// The functions that it came through, such as `main`, `mid`, `leaf`. The first is the result's.
  std::vector<std::string> chain;
  /// The calls between them: `calls[i]` is in `chain[i]`.
  std::vector<Range> calls;
};
BOOST_DESCRIBE_STRUCT(InlinedOp, (), (line, source, chain, calls))

struct AfterInliningResult {
  std::int64_t version = 0;
  std::string name;
  /// The function in the document.
  Range range;
  /// MLIR. A function that is later moved or erased is shown as it was just before.
  std::string text;
  /// In the order of `text`.
  std::vector<InlinedOp> ops;
  DisplayNames displayNames;
};
BOOST_DESCRIBE_STRUCT(AfterInliningResult, (), (version, name, range, text, ops, displayNames))

} // namespace irlens::protocol
