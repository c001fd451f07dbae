#include "passes/nextaccess/Target.h"

#include "passes/compat/Support.h"

namespace irlens::passes::access {

using Kind = Base::Kind;

Kind Namer::kindOf(const Body &body, Index root) const {
  const Base &base = body.bases[root];
  const Trust needed = base.kind == Kind::argument ? Trust::everything : Trust::results;
  return trust >= needed && base.isNoAlias && !base.isAllocation() ? Kind::heap : base.kind;
}

bool Namer::hasRootOfKind(const Body &body, const Target &target, Kind kind) const {
  return llvm::any_of(target.roots, [&](Index root) { return kindOf(body, root) == kind; });
}

bool Namer::matchesAllGlobals(const Body &body, const Target &target) const {
  // An object that an unknown caller passed in may have any name.
  return target.untraced || target.mayBeAnyGlobal ||
         (!target.inCallee && hasRootOfKind(body, target, Kind::argument));
}

bool Namer::matchesAllArguments(const Body &body, const Target &target) const {
  return !target.inCallee && (target.global || matchesAllGlobals(body, target));
}

static void addGlobal(Target &target, mlir::Operation *global) {
  target.mayBeAnyGlobal |= !global || (target.global && target.global != global);
  target.global = target.mayBeAnyGlobal ? nullptr : global;
}

static void sortAndDeduplicate(llvm::SmallVectorImpl<Index> &indices) {
  if (indices.size() < 2)
    return;
  llvm::sort(indices);
  indices.erase(llvm::unique(indices), indices.end());
}

void Namer::addRootsOf(const Body &body, Index base, Moment moment, Target &target) const {
  for (const Index root : body.bases[base].roots) {
    target.roots.push_back(root);
    const Kind kind = kindOf(body, root);
    if (kind == Kind::stack || kind == Kind::heap)
      target.exposed |= links.exposureOf(body, root, followCalls) <= moment;
    else
      target.exposed |= kind != Kind::null;
    target.untraced |= kind == Kind::untraced;
    if (kind == Kind::global)
      addGlobal(target, links.globalsOf(body).definitions.lookup(root));
  }
}

/// Adds this function's names for the global.
void Namer::finish(const Body &body, Target &target) const {
  if (target.global) {
    const Links::Globals &globals = links.globalsOf(body);
    const auto named = globals.bases.lookup(target.global);
    target.roots.append(named);
    target.roots.append(globals.bases.lookup(nullptr));
    if (target.isSurelyGlobal)
      target.sure.append(named);
  }
  sortAndDeduplicate(target.sure);
  sortAndDeduplicate(target.roots);
}

Target Namer::objectOf(const Body &body, Index base, Moment moment) const {
  Target target{.sure = {base}};
  addRootsOf(body, base, moment, target);
  target.isSurelyGlobal = target.global && body.bases[base].kind == Kind::global;
  finish(body, target);
  return target;
}

Target Namer::inCallee(const Body &caller, const Target &target, const Body &callee,
                       llvm::ArrayRef<Hit> arguments) const {
  Target inside{.global = target.global,
                .isSurelyGlobal = target.isSurelyGlobal,
                .exposed = target.exposed,
                .inCallee = true};
  if (matchesAllGlobals(caller, target))
    addGlobal(inside, nullptr);
  for (const auto [touch, certain] : arguments) {
    const Index parameter = callee.parameter(touch->position);
    if (parameter == none || callee.copiesArgument(touch->position))
      continue;
    inside.roots.push_back(parameter);
    if (certain)
      inside.sure.push_back(parameter);
  }
  finish(callee, inside);
  return inside;
}

Target Namer::inCaller(const Body &callee, const Target &target, const CallSite &site,
                       llvm::ArrayRef<Hit> results) const {
  const Body &caller = *site.body;
  const Moment moment = caller.momentOf(site.event);
  const llvm::ArrayRef<Touch> arguments = caller.touchesOf(caller.events[site.event]);
  const auto isAmong = [&](llvm::ArrayRef<Index> bases, const Touch &argument) {
    return llvm::is_contained(bases, callee.parameter(argument.position)) &&
           !callee.copiesArgument(argument.position);
  };

  Target outside;
  if (const Touch *named = llvm::find_if(
          arguments, [&](const Touch &argument) { return isAmong(target.sure, argument); });
      named != arguments.end()) {
    outside = objectOf(caller, named->base, moment);
  } else {
    outside = {.global = target.global,
               .isSurelyGlobal = target.isSurelyGlobal,
               .mayBeAnyGlobal = target.mayBeAnyGlobal,
               .mayBeCalleesHeap =
                   target.mayBeCalleesHeap || hasRootOfKind(callee, target, Kind::heap),
               .exposed = target.exposed,
               .untraced = target.untraced};
    for (const Touch &argument : arguments)
      if (isAmong(target.roots, argument))
        addRootsOf(caller, argument.base, moment, outside);
  }
  for (const auto [touch, certain] : results) {
    const Index result = compat::lookupOr(caller.callResults, {site.event, touch->position}, none);
    // No event marks the escape of a root that was lost in too wide a choice.
    outside.exposed |= result == none || caller.uses[result].escapes == 0;
    if (result == none)
      continue;
    llvm::append_range(outside.roots, caller.bases[result].roots);
    if (certain)
      outside.sure.push_back(result);
  }
  finish(caller, outside);
  return outside;
}

Match Namer::match(const Body &body, const Target &target, Index base) const {
  if (llvm::is_contained(target.sure, base))
    return Match::surely;
  const auto mayBe = [&](Index root) {
    if (llvm::is_contained(target.roots, root))
      return true;
    switch (kindOf(body, root)) {
    case Kind::untraced:
      return target.exposed;
    case Kind::global:
      return matchesAllGlobals(body, target);
    case Kind::argument:
      return matchesAllArguments(body, target);
    case Kind::stack:
    case Kind::heap:
      return target.untraced && links.exposureOf(body, root, followCalls) != never;
    default:
      return false;
    }
  };
  return base != target.outdated && llvm::any_of(body.bases[base].roots, mayBe) ? Match::maybe
                                                                                : Match::no;
}

std::uint8_t Namer::concernsOf(const Body &body, const Target &target) const {
  return Concern::any | (target.exposed ? Concern::exposed : 0) |
         (matchesAllGlobals(body, target) ? Concern::globals : 0) |
         (matchesAllArguments(body, target) ? Concern::arguments : 0) |
         (target.untraced ? Concern::lentLocals : 0);
}

bool Namer::outlives(const Body &body, const Target &target, llvm::ArrayRef<Hit> results) const {
  // Even a `noalias` argument is the caller's own.
  if (llvm::any_of(target.roots,
                   [&](Index root) { return body.bases[root].kind == Kind::argument; }))
    return true;
  // Unless the object is untraced, such a root is a call's result, and just another name for it.
  const auto endsHere = [&](Index root) {
    return kindOf(body, root) == Kind::stack || kindOf(body, root) == Kind::untraced;
  };
  const bool isOnOwnStack = !target.untraced && !target.global && !target.mayBeAnyGlobal &&
                            !target.mayBeCalleesHeap && llvm::all_of(target.roots, endsHere);
  return !isOnOwnStack && (target.exposed || !results.empty());
}

} // namespace irlens::passes::access
