#include "server/ir/foreign/Reading.h"

#include "passes/common/Names.h"
#include "server/ir/Fingerprint.h"
#include "server/ir/foreign/GenericForm.h"
#include "server/ir/foreign/Hoisting.h"
#include "server/ir/foreign/Placement.h"
#include "server/ir/foreign/Traits.h"
#include "server/text/Functions.h"
#include "server/text/Lexer.h"

namespace irlens::ir {
namespace {

using compiler::Output;
using mlir::Operation;
using Role = CompilerInput::Role;

text::Span tokenAt(const CompilerInput::Place &place) {
  const std::string text = textOf(*place.unit);
  const text::Offset offset = std::min(place.offset, text.size());
  const text::Token token = text::Lexer(text, offset).next();
  return token.offset == offset ? token.span() : text::Span{offset, offset};
}

/// Forgets our own parse.
void reset(UnitIr &unit) {
  for (Operation *op : unit.ops)
    op->dropAllReferences();
  for (Operation *op : std::exchange(unit.ops, {}))
    op->destroy();
  unit.positions.reset();
  unit.outcomes.assign(1, {});
}

/// What a compiler printed, as real ops.
struct Printed {
  mlir::OwningOpRef<Operation *> root;
  /// Those of the listing.
  std::vector<Operation *> ops;
  /// For each, the unit that has it; null for the rest of the text.
  std::vector<UnitIr *> owners;
  /// Indices of `ops`.
  std::vector<std::size_t> foreign;
};

/// Gives what is wrong, if anything is.
std::optional<std::string> parse(mlir::MLIRContext &context, const Output &output,
                                 const compiler::Listing &listing, const CompilerInput &input,
                                 llvm::ArrayRef<UnitIr *> units, Printed &printed) {
  auto root = parseGenericForm(context, output.ir);
  if (!root)
    return llvm::toString(root.takeError());
  printed.root = std::move(*root);
  printed.ops = inPreOrder(*printed.root);
  if (printed.ops.size() != listing.ops.size())
    return "it does not have one op on each line";
  llvm::DenseMap<const text::Unit *, UnitIr *> wanted;
  for (UnitIr *unit : units)
    wanted[&unit->unit] = unit;
  llvm::DenseSet<Operation *> foreign;
  llvm::DenseSet<UnitIr *> seen;
  for (const auto [op, listed] : llvm::zip(printed.ops, listing.ops)) {
    // Probes are found by their places, and one that is not found is taken to be erased.
    if (const auto place = llvm::dyn_cast<mlir::FileLineColLoc>(op->getLoc());
        place && place.getLine() != 0 && listed.places.empty())
      return "its lines do not end in their ops' locations";
    UnitIr *owner = listed.parent ? printed.owners[*listed.parent] : nullptr;
    if (!owner && listed.parent && (owner = wanted.lookup(placeOf(op->getLoc(), input).unit))) {
      findForeignOps(op, foreign);
      seen.insert(owner);
    }
    if (owner && foreign.contains(op))
      printed.foreign.push_back(printed.owners.size());
    printed.owners.push_back(owner);
  }
  if (seen.size() != units.size())
    return "its locations are not places in its input";
  return std::nullopt;
}

/// A wrapper script may print lines that look like diagnostics, about files of its own.
bool isAboutAnotherFile(const compiler::PrintedMessage &message, const Output &output) {
  if (message.line == 0 || message.isInInput())
    return false;
  const compiler::PrintedMessage *error = output.firstError();
  return error ? error->file != message.file
               : output.ir.find('"' + message.file + "\":") == std::string::npos;
}

} // namespace

Problem compilerFailure(const std::string &why, text::Span span) {
  return {Problem::Kind::optToolFailed, Problem::Level::warning, span, why};
}

std::vector<std::pair<CompilerInput::Place, Problem>>
problemsIn(const Output &output, const CompilerInput &input, const std::string &source) {
  using Level = compiler::PrintedMessage::Level;
  std::vector<std::pair<CompilerInput::Place, Problem>> found;
  for (const compiler::PrintedMessage &message : output.messages) {
    const bool isElsewhere = isAboutAnotherFile(message, output);
    if (isElsewhere && message.level == Level::warning)
      continue;
    const CompilerInput::Place place = input.locate(isElsewhere ? 0 : message.line, message.column);
    const text::Span span = place.unit ? tokenAt(place) : text::Span();
    if (message.level != Level::note) {
      // The verifier starts with the name of the op.
      const bool isVerifier =
          message.text.starts_with('\'') && message.text.find("' op ") != std::string::npos;
      found.push_back({place,
                       {.kind = isVerifier ? Problem::Kind::verify : Problem::Kind::parse,
                        .level = static_cast<Problem::Level>(message.level),
                        .span = span,
                        .message = message.text,
                        .source = source}});
    } else if (!found.empty()) {
      auto &[about, problem] = found.back();
      const bool isOther = place.unit && place.unit != about.unit;
      problem.notes.push_back({.message = message.text,
                               .span = place.unit && !isOther ? span : problem.span,
                               .unit = isOther ? place.unit->id : 0});
    }
  }
  return found;
}

Output ForeignUnits::Reading::run(std::string_view text, const std::string &passes) {
  return compiler.run({.text = text, .passes = passes, .proceed = owner.proceed()});
}

void ForeignUnits::Reading::read(llvm::ArrayRef<UnitIr *> units) {
  if (units.empty())
    return;
  const auto [input, output] = owner.run(
      compiler, llvm::map_to_vector(units, [](const UnitIr *unit) { return &unit->unit; }), "");
  if (output.succeeded() && adopt(units, input, output))
    return;
  const compiler::PrintedMessage *error =
      output.end == Output::End::failed ? output.firstError() : nullptr;
  if (!output.succeeded() && !error &&
      (units.size() == 1 || output.end == Output::End::unusable ||
       !(works = works || run("", "").succeeded())))
    return giveUp(units, output.failure);
  if (units.size() == 1) {
    const std::string missing = missingDialect(input, *error);
    return missing.empty() ? reject(*units.front(), input, output)
                           : standAside(*units.front(), missing);
  }

  std::vector<UnitIr *> rest = units.vec();
  const text::Unit *blamed = error ? input.locate(error->line, error->column).unit : nullptr;
  if (const auto found = llvm::find_if(rest, [&](UnitIr *unit) { return &unit->unit == blamed; });
      found != rest.end()) {
    read(*found);
    rest.erase(found);
  }
  read(llvm::ArrayRef(rest).take_front(rest.size() / 2));
  read(llvm::ArrayRef(rest).drop_front(rest.size() / 2));
}

bool ForeignUnits::Reading::adopt(llvm::ArrayRef<UnitIr *> units, const CompilerInput &input,
                                  const Output &output) {
  const compiler::Listing listing(output.ir);
  std::optional<std::vector<bool>> stays;
  Output merged;
  if (owner.forAnalyses) {
    merged = run(output.ir, "cse");
    if (merged.succeeded() && !(stays = survivors(listing, compiler::Listing(merged.ir))))
      merged.failure = "the cse of " + compiler.name() + " did more than erase ops";
    if (!stays && units.size() > 1)
      return false;
  }

  Printed printed;
  std::optional<std::string> trouble;
  if (const auto stepFailure = owner.site.guard.run(
          {"parsing what the compiler printed", fingerprintOf(output.ir), output.ir.size()},
          [&] { trouble = parse(owner.site.context, output, listing, input, units, printed); }))
    trouble = stepFailure->message;
  if (trouble && units.size() == 1)
    giveUp(units, "what " + compiler.name() + " printed cannot be read: " + *trouble);
  if (trouble)
    return units.size() == 1;

  const auto cse = [&](std::string_view text) { return run(text, "cse"); };
  std::vector<OpTraits> traits =
      learnTraits(listing, printed.ops, printed.foreign, stays ? RunPass(cse) : RunPass());
  const auto hoist = [&](std::string_view text) { return run(text, "loop-invariant-code-motion"); };
  const Hoisting hoisting = owner.forAnalyses ? learnHoisting(output.ir, listing, printed.ops,
                                                              printed.foreign, traits, hoist)
                                              : Hoisting();
  // A tool that lacks the pass fails in the ordinary way, and would do so for each unit.
  if (hoisting.failed && hoisting.failed->end != Output::End::failed && units.size() > 1)
    return false;
  for (const auto [index, learnt] : llvm::zip(printed.foreign, traits))
    printed.ops[index] = makeForeign(printed.ops[index], listing.ops[index].name, learnt);

  for (UnitIr *unit : units) {
    reset(*unit);
    if (stays)
      unit->foreign->erasedByCse.emplace();
    else if (owner.forAnalyses)
      unit->foreign->cseFailure = failureOf(merged);
    if (hoisting.failed)
      unit->foreign->hoistFailure = hoisting.failed->failure;
  }
  for (const auto [index, op, unit] : llvm::enumerate(printed.ops, printed.owners)) {
    if (unit && !printed.owners[*listing.ops[index].parent])
      unit->ops.push_back(op);
    if (unit && stays && !(*stays)[index])
      unit->foreign->erasedByCse->insert(op);
    if (unit && !hoisting.loopsLeft.empty() && hoisting.loopsLeft[index] != 0)
      unit->foreign->loopsLeft[op] = hoisting.loopsLeft[index];
  }
  const auto said = problemsIn(output, input, compiler.name());
  for (UnitIr *unit : units) {
    for (Operation *op : unit->ops)
      op->remove();
    std::vector<Problem> problems = place(*unit, input, owner.site, owner.aliases);
    for (const auto &[where, problem] : said)
      if (where.unit == &unit->unit)
        problems.push_back(problem);
    // The compiler was the verifier, and of the last stage only the clash of names is left.
    const bool isSound = !hasError(problems);
    unit->outcomes = {{.passed = true}, {isSound, std::move(problems)}};
    unit->symbolUsers.emplace();
  }
  owner.answered.insert(compiler.name());
  return true;
}

void ForeignUnits::Reading::reject(UnitIr &unit, const CompilerInput &input, const Output &output) {
  reset(unit);
  owner.answered.insert(compiler.name());
  std::vector<Problem> &own = unit.outcomes[0].problems;
  for (auto &[place, problem] : problemsIn(output, input, compiler.name())) {
    // Unfinished text runs on into what follows it.
    if (place.unit && place.unit != &unit.unit && problem.level == Problem::Level::error &&
        owner.run(compiler, place.unit, "").second.succeeded()) {
      problem.span = problem.kind == Problem::Kind::parse
                         ? text::Span{unit.text.size(), unit.text.size()}
                         : unit.text.head();
      problem.notes.clear();
      place.unit = &unit.unit;
    }
    if (!place.unit)
      problem.span = unit.text.head();
    // A verifier may ask for the module and the symbols that a dump leaves out.
    if (text::isCutOut(unit.unit) && problem.kind == Problem::Kind::verify)
      problem = compilerFailure(
          compiler.name() + " does not take this dump without its module: " + problem.message,
          problem.span);
    if (!place.unit || place.unit == &unit.unit) {
      own.push_back(std::move(problem));
      continue;
    }
    if (problem.level != Problem::Level::error)
      continue;
    owner.waiting.push_back(unit.id);
    if (place.role == Role::context)
      owner.elsewhere.emplace_back(place.unit->id, std::move(problem));
    else
      own.push_back(
          compilerFailure(compiler.name() + " cannot read this, as it names " +
                              passes::mention(text::unquote(place.unit->first().nameToken())) +
                              ", which has an error",
                          unit.text.head()));
  }
}

std::string ForeignUnits::Reading::missingDialect(const CompilerInput &input,
                                                  const compiler::PrintedMessage &error) {
  llvm::StringRef rest = error.line == 0 ? llvm::StringRef() : input.text;
  for (std::uint32_t line = 1; line < error.line; ++line)
    rest = rest.split('\n').second;
  DialectUse use;
  use.add(rest.split('\n').first, owner.site.context.getDialectRegistry());
  for (const std::string &dialect : llvm::concat<const std::string>(use.unknown, use.known))
    if (!compiler.mayHave(dialect))
      return dialect;
  return {};
}

/// A package that has only some of a unit's dialects is not its compiler, and its errors are false.
void ForeignUnits::Reading::standAside(UnitIr &unit, const std::string &missing) {
  unit.foreign.reset();
  const auto isUnknown = [](const Problem &problem) {
    return problem.kind == Problem::Kind::unknownDialect;
  };
  std::vector<Problem> &problems = unit.outcomes[0].problems;
  // The advice to find a package would not help with the dialects that this one has.
  const bool wasInTheWay =
      std::erase_if(problems, [&](const Problem &problem) {
        return isUnknown(problem) &&
               compiler.mayHave(
                   llvm::StringRef(problem.message).split('\'').second.split('\'').first);
      }) != 0;
  if (wasInTheWay && llvm::none_of(problems, isUnknown))
    problems.push_back(compilerFailure(compiler.name() + " lacks the dialect '" + missing +
                                           "', so only your project's opt tool can read this",
                                       unit.text.head()));
}

/// Our own parse stands, with whatever it has made of the units.
void ForeignUnits::Reading::giveUp(llvm::ArrayRef<UnitIr *> units, const std::string &why) {
  for (UnitIr *unit : units) {
    unit->foreign.reset();
    std::vector<Problem> &problems = unit->outcomes[0].problems;
    std::erase_if(problems, [](const Problem &problem) {
      return problem.kind == Problem::Kind::unknownDialect;
    });
    problems.push_back(compilerFailure(why, unit->text.head()));
  }
}

} // namespace irlens::ir
