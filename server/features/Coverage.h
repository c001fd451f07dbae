#pragma once

#include "protocol/Coverage.h"
#include "server/ir/Snapshot.h"

#include <map>

namespace irlens {
namespace text {
struct WrittenFunction;
} // namespace text

/// Why something has no answer.
struct Gap {
  passes::ReasonCode code;
  /// Completes "@f was not analysed:".
  std::string why;
  std::optional<protocol::Range> cause;
};

/// For a unit that MLIR cannot read.
Gap gapOf(Snapshot &snapshot, const text::Unit &unit);
/// For text with this error in it.
Gap gapOfError(const protocol::Range &range, std::string_view message);

/// Keeps one request's account of the functions that overlap its selection and get no answer. Every
/// analysis method gives its `undecided` from one, so that no empty list stands for "not analysed".
class Coverage {
public:
  Coverage(Snapshot &snapshot, text::Span selection) : snapshot(snapshot), selection(selection) {}

  /// Gives up on the functions that overlap `span`. Where a method runs several analyses, `kind`
  /// names the one that does.
  void giveUp(text::Span span, const Gap &gap, std::string_view kind = {});
  /// On the unit's functions, if there is a failure.
  void giveUp(passes::ParsedUnit &unit, const std::optional<passes::StepFailure> &stepFailure,
              std::string_view kind = {});
  /// On those that parse only as unregistered ops, which MLIR does not take for functions.
  void giveUpUnregistered(passes::ParsedUnit &unit, std::string_view kind = {});
  /// On those that MLIR cannot read.
  void giveUpUnread(std::string_view kind = {});

  /// The functions given up on so far, in text order.
  std::vector<protocol::Undecided> givenUp() const;
  /// The functions given up on, and those that MLIR cannot read.
  std::vector<protocol::Undecided> undecided();
  /// Call last.
  protocol::FunctionCount count();

private:
  struct Entry {
    std::optional<std::string> name;
    text::Span span;
    /// The first is the main one.
    std::vector<Gap> gaps;
    std::vector<std::string> kinds;
  };

  bool isSelected(text::Span function) const;
  std::vector<text::WrittenFunction> functionsIn(const text::Unit &unit);
  void add(const text::WrittenFunction &function, const Gap &gap, std::string_view kind);

  Snapshot &snapshot;
  text::Span selection;
  /// By where the function starts.
  std::map<text::Offset, Entry> entries;
};

} // namespace irlens
