#include "server/features/pipeline/Leftovers.h"

#include "passes/pipeline/Plan.h"
#include "server/features/pipeline/PrintedOps.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

#include <array>

namespace irlens::pipeline {
namespace {

using llvm::is_contained;
using llvm::StringRef;

/// The dialects that are translated out of MLIR.
constexpr std::array finalDialects = {"llvm", "spirv", "emitc"};
/// What is translated to LLVM IR along with the `llvm` dialect.
constexpr std::array besideLlvm = {
    "nvvm",           "rocdl", "xevm",      "omp",      "acc",        "ptr",
    "vcix",           "amx",   "x86vector", "arm_neon", "gpu.module", "gpu.binary",
    "gpu.launch_func"};
/// A conversion to one of these commits the program to a device or a library.
constexpr std::array specialDestinations = {"gpu",   "nvvm",    "nvgpu", "rocdl",  "amdgpu",
                                            "xegpu", "xevm",    "arm",   "openmp", "amx",
                                            "std",   "apfloat", "spv",   "host"};

StringRef dialectOf(StringRef opName) { return opName.split('.').first; }

/// The word after `-to-` in the name of a pass.
StringRef destinationOf(StringRef pass) {
  return pass.ends_with("-llvm-spv") ? "spv" : pass.rsplit("-to-").second.split('-').first;
}

/// The ops at the ends of the chain of casts that `cast` is in: before it, and behind it.
llvm::SetVector<std::size_t> endsOf(const std::vector<PrintedOp> &ops, std::size_t cast) {
  llvm::SetVector<std::size_t> ends;
  for (const auto next : {&PrintedOp::users, &PrintedOp::definers}) {
    llvm::SetVector<std::size_t> chain;
    chain.insert(cast);
    for (std::size_t i = 0; i < chain.size(); ++i)
      for (const std::size_t other : ops[chain[i]].*next)
        (ops[other].name == castName ? chain : ends).insert(other);
    // Nothing holds a cast that nothing uses.
    if (ends.empty())
      break;
  }
  return ends;
}

} // namespace

LoweringTarget LoweringTarget::of(const std::string &pipeline,
                                  const std::optional<std::string> &given) {
  if (given)
    return {*given, true};
  llvm::Expected<passes::pipeline::PipelineOutline> outline = passes::pipeline::outline(pipeline);
  if (!outline) {
    llvm::consumeError(outline.takeError());
    return {};
  }
  LoweringTarget target;
  for (const passes::pipeline::Element &element : outline->elements) {
    const StringRef destination = destinationOf(element.name);
    const bool isFinal = is_contained(finalDialects, destination);
    if (isFinal || (!destination.empty() && !target.isFinal))
      target = {destination.str(), isFinal, target.device};
    for (const char *device : {"nvvm", "rocdl", "xevm"})
      if (StringRef(element.name).contains(device))
        target.device = device;
  }
  return target;
}

bool LoweringTarget::allows(std::string_view opName) const {
  const StringRef name = opName;
  // A schedule of transforms is no part of the program.
  return name == "builtin.module" || dialectOf(name) == "transform" || dialectOf(name) == dialect ||
         (dialect == "llvm" && (is_contained(besideLlvm, dialectOf(name)) ||
                                is_contained(besideLlvm, name) || name.contains(".intr.")));
}

protocol::LoweringResult findLeftovers(const protocol::PrintedIr &output,
                                       const LoweringTarget &target) {
  if (!target.isFinal && !StringRef(output.text).contains("unrealized_conversion_cast"))
    return {};
  const std::vector<PrintedOp> ops = printedOps(output.text);
  const auto rangeOf = [&](const PrintedOp &op) -> std::optional<protocol::Range> {
    const auto found =
        std::ranges::lower_bound(output.origins, op.line, {}, &protocol::LineOrigin::line);
    return found != output.origins.end() && found->line == op.line ? std::optional(found->range)
                                                                   : std::nullopt;
  };
  protocol::LoweringResult result;
  if (target.isFinal)
    result.target = target.dialect;

  std::vector<bool> holds(ops.size());
  std::map<StringRef, std::uint32_t> castsHeld;
  for (const auto [index, op] : llvm::enumerate(ops)) {
    if (op.name != castName)
      continue;
    const StringRef line = StringRef(output.text).slice(op.span.begin, op.span.end);
    protocol::LeftCast &cast = result.casts.emplace_back();
    cast.line = op.line;
    cast.types = line.split(" : ").second.split(" {").first.trim().str();
    llvm::SetVector<StringRef> names;
    for (const std::size_t end : endsOf(ops, index))
      if (!target.allows(ops[end].name)) {
        cast.holders.push_back({ops[end].name, ops[end].line, rangeOf(ops[end])});
        holds[end] = true;
        castsHeld[ops[end].name] += names.insert(ops[end].name) ? 1 : 0;
      }
  }

  std::map<StringRef, std::size_t> places;
  for (const auto [index, op] : llvm::enumerate(ops)) {
    if (op.name == castName || target.allows(op.name) || !(target.isFinal || holds[index]))
      continue;
    const auto [place, isNew] = places.try_emplace(op.name, result.left.size());
    if (isNew)
      result.left.push_back({.name = op.name, .casts = castsHeld[op.name]});
    protocol::LeftOps &left = result.left[place->second];
    ++left.count;
    if (!left.range)
      left.range = rangeOf(op);
  }
  llvm::stable_sort(result.left, [](const auto &a, const auto &b) { return a.casts > b.casts; });
  return result;
}

std::vector<std::string> conversionsFor(std::string_view opName, const LoweringTarget &target,
                                        std::span<const std::string> passes, bool onlyNamed) {
  const StringRef dialect = dialectOf(opName);
  std::vector<std::tuple<int, std::size_t, std::string>> ranked;
  for (const StringRef pass : passes) {
    const StringRef destination = destinationOf(pass);
    const auto sources = llvm::split(pass.rsplit("-to-").first, '-');
    const bool converts = !destination.empty() || pass.contains("lower") ||
                          pass.contains("expand") || pass.starts_with("convert-");
    const bool isNamed = is_contained(sources, dialect);
    const bool isGeneral = pass.starts_with("convert-to-");
    const bool arrives = !destination.empty() && (destination == target.dialect ||
                                                  (isNamed && destination == target.device));
    const auto isSpecial = [](StringRef word) { return is_contained(specialDestinations, word); };
    const bool strays =
        is_contained(finalDialects, destination)
            ? target.isFinal && !arrives
            : isSpecial(destination) && !arrives && !(isNamed && isSpecial(dialect));
    if (!converts || strays || (!isNamed && llvm::any_of(sources, isSpecial)) ||
        pass.starts_with("lift-") || pass.starts_with("test-") ||
        (onlyNamed && !isNamed && !isGeneral))
      continue;
    // Such as `convert-scf-to-cf` and `lower-affine`, and unlike `scf-for-to-while`.
    const bool isForWholeDialect =
        pass.contains(dialect.str() + "-to-") || pass == "lower-" + dialect.str();
    const std::array likeliest = {isForWholeDialect && arrives, isForWholeDialect, isNamed,
                                  isGeneral, !arrives};
    ranked.emplace_back(llvm::find(likeliest, true) - likeliest.begin(), pass.size(), pass.str());
  }
  llvm::sort(ranked);
  std::vector<std::string> names;
  names.reserve(ranked.size());
  for (auto &[rank, size, name] : ranked)
    names.push_back(std::move(name));
  return names;
}

} // namespace irlens::pipeline
