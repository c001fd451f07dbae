#pragma once

#include "server/ir/foreign/ForeignUnits.h"

namespace irlens::ir {

/// One compiler reads some units. They go together, to spare runs, and where that fails in halves,
/// so that an error, a crash or a hang costs one unit.
class ForeignUnits::Reading {
public:
  Reading(ForeignUnits &owner, compiler::Compiler &compiler) : owner(owner), compiler(compiler) {}
  void read(llvm::ArrayRef<UnitIr *> units);

private:
  /// False if the units must be read in smaller groups. Of one unit, always true.
  bool adopt(llvm::ArrayRef<UnitIr *> units, const CompilerInput &input,
             const compiler::Output &output);
  void reject(UnitIr &unit, const CompilerInput &input, const compiler::Output &output);
  /// The dialect of the line that has the error, if the compiler lacks it; otherwise empty.
  std::string missingDialect(const CompilerInput &input, const compiler::PrintedMessage &error);
  void standAside(UnitIr &unit, const std::string &missing);
  void giveUp(llvm::ArrayRef<UnitIr *> units, const std::string &why);
  compiler::Output run(std::string_view text, const std::string &passes);

  ForeignUnits &owner;
  compiler::Compiler &compiler;
  /// The compiler has been seen to take an empty text.
  bool works = false;
};

/// The compiler's messages, each with its notes and in the text of the unit that it is about.
std::vector<std::pair<CompilerInput::Place, Problem>>
problemsIn(const compiler::Output &output, const CompilerInput &input, const std::string &source);

Problem compilerFailure(const std::string &why, text::Span span);

} // namespace irlens::ir
