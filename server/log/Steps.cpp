#include "server/log/Steps.h"

#include <map>
#include <set>

namespace irlens::logs {

Steps::Steps(const Dumps &dumps) {
  // Threads interleave their dumps, so an `After` need not follow its `Before`.
  std::map<std::pair<std::string, std::string>, std::vector<Index>> running;
  for (Index index = 0; index < dumps.dumps.size(); ++index) {
    const Banner &banner = dumps.dumps[index].banner;
    LoggedStep step{.target = banner.scopeSymbol, .isOnModule = banner.scopeOp.ends_with("module")};
    if (banner.scopeOp.empty()) {
      const Part head = headOf(dumps, index);
      step.target = head.name;
      step.isOnModule = head.isModule;
    }
    std::vector<Index> &started = running[{banner.pass, step.target}];
    if (banner.isAfter && !started.empty()) {
      stepOf.push_back(started.back());
      started.pop_back();
    } else {
      if (!banner.isAfter)
        started.push_back(all.size());
      stepOf.push_back(all.size());
      all.push_back(std::move(step));
    }
    LoggedStep &own = all[stepOf.back()];
    (banner.isAfter ? own.after : own.before) = index;
    own.hasFailed |= banner.hasFailed;
  }
  assignErrors(dumps);
}

/// A Python program may well fail after its last pass has succeeded.
static bool mayBeOfPass(const PrintedError &error) {
  const std::string_view message = error.message;
  return !message.substr(0, message.find(' ')).ends_with("Error:") ||
         message.find("PassManager") != std::string_view::npos;
}

/// An error comes just before the dump of the pass that failed. With threads, MLIR holds it back
/// until all of them are done, so it may also come later.
void Steps::assignErrors(const Dumps &dumps) {
  Index lastFailed = none;
  Index next = 0;
  for (const PrintedError &error : dumps.errors) {
    for (; next < error.dumpsBefore; ++next)
      if (dumps.dumps[next].banner.hasFailed)
        lastFailed = stepOf[next];
    const bool isAtEnd = next == dumps.dumps.size();
    Index step = none;
    if (!isAtEnd && dumps.dumps[next].banner.hasFailed)
      step = stepOf[next];
    else if (lastFailed != none && (isAtEnd || all[lastFailed].errors.empty()))
      step = lastFailed;
    else if (isAtEnd && next > 0 && !dumps.dumps.back().banner.isAfter && mayBeOfPass(error))
      step = stepOf.back();
    (step == none ? otherErrors : all[step].errors).push_back(error);
    if (step != none)
      all[step].hasFailed = true;
  }
}

void Steps::findInnerRuns(const Dumps &dumps, Summaries &summaries) {
  findInlinerRuns(dumps, summaries);
  findCodeGenRuns(dumps);
}

/// Flang runs a few passes before and after its own conversion, all inside one pass. The nearest
/// would get the credit for the whole conversion.
void Steps::findCodeGenRuns(const Dumps &dumps) {
  const auto passOf = [&](Index step) -> std::string_view {
    return dumps.dumps[all[step].firstDump()].banner.pass;
  };
  const auto isInner = [](std::string_view pass) {
    return pass.starts_with("convert-math-to-") || pass.starts_with("convert-complex-to-") ||
           pass == "llvm-add-comdats";
  };
  for (Index outer = 0; outer < all.size(); ++outer) {
    if (passOf(outer) != "fir-to-llvm-ir")
      continue;
    const int direction = all[outer].before != none ? 1 : -1;
    for (Index index = outer + direction; index < all.size() && isInner(passOf(index));
         index += direction)
      all[index].within = outer;
  }
}

/// The inliner canonicalizes every function once, and again whenever it has inlined into it.
/// Nothing marks those dumps, so beside a lone dump of the inliner they are told by that pattern.
void Steps::findInlinerRuns(const Dumps &dumps, Summaries &summaries) {
  const auto passOf = [&](Index step) -> const std::string & {
    return dumps.dumps[all[step].firstDump()].banner.pass;
  };
  const auto functionOf = [&](const LoggedStep &step) -> const PartSummary * {
    for (const Part &part : partsOf(dumps, step.firstDump()))
      if (part.name == step.target && part.lastLine > part.line)
        return &summaries.of(part);
    return nullptr;
  };
  for (Index inliner = 0; inliner < all.size(); ++inliner) {
    if (passOf(inliner) != "inline")
      continue;
    const LoggedStep &outer = all[inliner];
    if (outer.before != none && outer.after != none) {
      for (Index dump = outer.before + 1; dump < outer.after; ++dump)
        if (!all[stepOf[dump]].isOnModule)
          all[stepOf[dump]].within = inliner;
      continue;
    }
    /// For each function, its callees in the nearer dump, or nothing once its runs are over.
    std::unordered_map<std::string, std::optional<diff::Hash>> nearer;
    // Functions of one name in several modules each have a run that shows them as this dump does.
    std::multiset<std::tuple<std::string, diff::Hash, protocol::OpCounts>> unvisited;
    for (const Part &part : partsOf(dumps, outer.firstDump()))
      if (!part.isModule && part.lastLine > part.line) {
        const PartSummary &function = summaries.of(part);
        unvisited.emplace(part.name, function.callees, function.ops);
      }
    const int direction = outer.before != none ? 1 : -1;
    for (Index index = inliner + direction; index < all.size() && !all[index].isOnModule;
         index += direction) {
      LoggedStep &step = all[index];
      const auto [entry, isFirst] = nearer.try_emplace(step.target);
      if (!isFirst && !entry->second)
        continue;
      const PartSummary *function = passOf(index) == "canonicalize" ? functionOf(step) : nullptr;
      const bool isInner =
          function != nullptr &&
          (!unvisited.extract({step.target, function->callees, function->ops}).empty() || isFirst ||
           function->callees != entry->second);
      entry->second = isInner ? std::optional(function->callees) : std::nullopt;
      if (isInner)
        step.within = inliner;
    }
  }
}

} // namespace irlens::logs
