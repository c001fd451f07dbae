#include "passes/nextaccess/Search.h"

#include "passes/common/Assert.h"

namespace irlens::passes::access {
namespace {

using Cause = Obstacle::Cause;
using Hits = llvm::SmallVector<Hit, 4>;

struct Point {
  Index context;
  FlowPosition position;
};

constexpr std::size_t longList = 16;

/// One point to go on from, or else a long list of nodes in its context.
struct Task {
  Point point;
  llvm::ArrayRef<Index> nodes;
};

/// The object in one function. A context that calls lead into serves as the summary of the callee:
/// it is searched once, whichever calls come to it, recursive ones included.
struct Context {
  const Body *body;
  Target target;
  /// The events with the object's concerns. Those of its roots matter too.
  llvm::ArrayRef<Index> concerning;
  /// The context before it in the same function, or `none`.
  Index previous;
  /// Some path leads to the exit.
  bool returns = false;
  /// Where calls go on, once one does.
  llvm::SmallVector<Point, 2> waiting;
};

/// The callers of a function that has returned, of which the first `done` have been visited.
struct Return {
  Index context;
  Hits results;
  std::size_t done = 0;
};

class Search {
public:
  Search(Links &links, const SearchOptions &options, Observer &observer)
      : links(links), namer(links, options.followCalls, options.trust), options(options),
        observer(observer) {}

  bool run(const Body &body, FlowPosition start, Target target) {
    scan({contextOf(body, std::move(target)), start});
    for (std::size_t point = 0, pending = 0; !stopped;) {
      if (point < queue.size())
        visit(queue[point++]);
      else if (pending == returns.size())
        break;
      else if (!visitNextCaller(pending))
        ++pending;
    }
    return !stopped;
  }

private:
  void visit(Task task) {
    if (task.nodes.empty())
      scan(task.point);
    else
      scanList(task.point.context, task.nodes);
  }

  bool takeStep() {
    stopped = stopped || observer.hasEnough(steps++);
    return !stopped;
  }

  Index contextOf(const Body &body, Target target) {
    Index &last = lastContexts.try_emplace(&body, none).first->second;
    for (Index index = last; index != none; index = contexts[index].previous)
      if (contexts[index].target == target)
        return index;
    const bool countsLaps = options.countLaps && !target.inCallee && !target.lapped;
    const std::uint8_t concerns = namer.concernsOf(body, target) | (countsLaps ? Concern::laps : 0);
    contexts.push_back({&body, std::move(target), body.eventsWith(concerns), last});
    return last = contexts.size() - 1;
  }

  /// The same function, with the object changed by `change`.
  Index changed(Index context, llvm::function_ref<void(Target &)> change) {
    Target target = contexts[context].target;
    change(target);
    return contextOf(*contexts[context].body, std::move(target));
  }

  Index exposed(Index context) {
    if (contexts[context].target.exposed)
      return context;
    return changed(context, [](Target &target) { target.exposed = true; });
  }

  bool isNew(Point point) {
    const Body &body = *contexts[point.context].body;
    const bool isStart = point.position.event == body.firstEvents[point.position.node];
    const Index place = isStart ? point.position.node : body.graph.size() + point.position.event;
    return visited.insert({point.context, place}).second;
  }

  Point startOf(Index context, Index node) const {
    return {context, {node, contexts[context].body->firstEvents[node]}};
  }

  void push(Point point) {
    if (isNew(point))
      queue.push_back({point});
  }

  void pushNodes(Index context, llvm::ArrayRef<Index> nodes) {
    if (nodes.size() >= longList)
      return queue.push_back({{context}, nodes});
    for (const Index node : nodes)
      push(startOf(context, node));
  }

  /// A long list, as of the cases of a switch, is crossed by shortcuts too, and only as far as the
  /// search goes.
  void scanList(Index context, llvm::ArrayRef<Index> nodes) {
    const Body &body = *contexts[context].body;
    while (!nodes.empty() && !stopped) {
      const Point first = startOf(context, nodes.front());
      const Shortcuts::Gap gap = lookAround(contexts[context], first.position.event).second;
      if (gap.last != nodes.front()) {
        for (const Index node : body.shortcuts.fromFirstOf(nodes, gap))
          push(startOf(context, node));
        continue;
      }
      nodes = nodes.drop_front();
      if (isNew(first))
        scan(first);
    }
  }

  /// The first event that matters from `event` on, and the nodes between it and the one before.
  static std::pair<Index, Shortcuts::Gap> lookAround(const Context &context, Index event) {
    Index before = none;
    Index after = none;
    const auto narrow = [&](llvm::ArrayRef<Index> events) {
      const Index *next = llvm::lower_bound(events, event);
      if (next != events.end())
        after = std::min(after, *next);
      if (next != events.begin() && (before == none || next[-1] > before))
        before = next[-1];
    };
    narrow(context.concerning);
    for (const Index root : context.target.roots)
      narrow(context.body->uses[root].events);
    // The last event of a body, where it halts, concerns every object.
    IRLENS_ASSERT(after != none);
    const std::vector<Event> &events = context.body->events;
    return {after, {before == none ? 0 : events[before].node + 1, events[after].node}};
  }

  void scan(Point point) {
    const Body &body = *contexts[point.context].body;
    const Index node = point.position.node;
    Index context = point.context;
    for (Index event = point.position.event;;) {
      const auto [next, gap] = lookAround(contexts[context], event);
      if (gap.last != node)
        return pushNodes(context, body.shortcuts.from(node, gap));
      if (!takeStep() || (context = visit(context, next)) == none)
        return;
      event = next + 1;
    }
  }

  Hits hitsOf(Index context, const Event &event) const {
    const Body &body = *contexts[context].body;
    Hits hits;
    for (const Touch &touch : body.touchesOf(event))
      if (const Match match = namer.match(body, contexts[context].target, touch.base);
          match != Match::no)
        hits.push_back({&touch, match == Match::surely});
    return hits;
  }

  /// Returns the context after the event, or `none` if this path goes no further for now.
  Index visit(Index context, Index index) {
    const Event &event = contexts[context].body->events[index];
    switch (event.kind) {
    case Event::Kind::effects:
      return visitEffects(context, event);
    case Event::Kind::call:
      return visitCall(context, event, index);
    case Event::Kind::definition:
      return visitDefinition(context, contexts[context].body->touchesOf(event).front().base);
    case Event::Kind::lap:
      return changed(context, [](Target &target) { target.lapped = true; });
    case Event::Kind::returning:
      if (Hits results = hitsOf(context, event);
          !results.empty() && !contexts[context].target.inCallee)
        return leave(context, std::move(results));
      return context;
    case Event::Kind::exit:
      return contexts[context].target.inCallee ? resumeCalls(context) : leave(context, {});
    case Event::Kind::halt:
      observer.meetsEnd(contexts[context].target);
    }
    return none;
  }

  Index visitEffects(Index context, const Event &event) {
    Hits hits = hitsOf(context, event);
    AddressUse use;
    for (const Hit &hit : hits) {
      use.reads |= hit.touch->use.reads;
      use.writes |= hit.touch->use.writes;
      use.frees |= hit.touch->use.frees;
      use.escape = std::max<Escape>(use.escape, hit.touch->use.escape);
    }
    // A callee's object is exposed from the start if it ever is.
    if (use.escapes() && !contexts[context].target.inCallee)
      context = exposed(context);
    const Target &target = contexts[context].target;
    if (event.opaque && target.exposed)
      observer.meets({Cause::unknownEffects, event.op});
    if (event.fence && target.exposed)
      observer.meetsFence();
    llvm::erase_if(hits, [](const Hit &hit) { return !hit.touch->use.accesses(); });
    return hits.empty() || observer.meets(event, use, hits, target) ? context : none;
  }

  Index visitDefinition(Index context, Index base) {
    const Body &body = *contexts[context].body;
    if (!llvm::is_contained(contexts[context].target.sure, base))
      return context;
    const bool isFresh = body.bases[base].isAllocation();
    if (isFresh && !contexts[context].target.exposed && !body.uses[base].isChosen) {
      observer.meetsEnd(contexts[context].target);
      return none;
    }
    return changed(context, [&](Target &target) {
      llvm::erase(target.sure, base);
      if (isFresh)
        target.outdated = base;
    });
  }

  Index visitCall(Index context, const Event &event, Index index) {
    const Hits arguments = hitsOf(context, event);
    if (arguments.empty() && !contexts[context].target.exposed)
      return context;
    const bool escapes =
        !contexts[context].target.exposed && llvm::any_of(arguments, [&](const Hit &hit) {
          return hit.touch->use.escapes() || !options.followCalls ||
                 links.captures(event.op, hit.touch->position);
        });
    if (escapes && !contexts[context].target.inCallee)
      context = exposed(context);

    const Callee callee = options.followCalls ? links.calleeOf(event.op) : unfollowed(event.op);
    if (!callee.body)
      return passOpaqueCall(context, event, callee, arguments) ? context : none;

    Hits copied;
    llvm::copy_if(arguments, std::back_inserter(copied), [&](const Hit &hit) {
      return callee.body->copiesArgument(hit.touch->position) ||
             marksArgument(event.op, hit.touch->position, "llvm.byval");
    });
    if (!copied.empty() && !readByCall(context, event, copied))
      return none;
    const Index inside =
        contextOf(*callee.body, namer.inCallee(*contexts[context].body, contexts[context].target,
                                               *callee.body, arguments));
    if (contexts[inside].returns)
      return context;
    contexts[inside].waiting.push_back({context, {event.node, index + 1}});
    push(startOf(inside, 0));
    return none;
  }

  static Callee unfollowed(mlir::Operation *call) {
    return {.cause = calledSymbol(call) ? Cause::unfollowedCall : Cause::indirectCall};
  }

  bool readByCall(Index context, const Event &event, llvm::ArrayRef<Hit> arguments) {
    return observer.meets(event, {.reads = true}, arguments, contexts[context].target);
  }

  bool passOpaqueCall(Index context, const Event &event, const Callee &callee,
                      llvm::ArrayRef<Hit> arguments) {
    if (options.callsOnlyRead && (!options.followCalls || callee.cause == Cause::externalCall))
      return arguments.empty() || readByCall(context, event, arguments);
    if ((callee.touchesArguments && !arguments.empty()) ||
        (callee.touchesOtherMemory && contexts[context].target.exposed))
      observer.meets({callee.cause, event.op});
    else if (callee.mayUnwind && contexts[context].target.exposed)
      observer.meetsFence();
    return true;
  }

  Index resumeCalls(Index context) {
    contexts[context].returns = true;
    for (const Point &point : std::exchange(contexts[context].waiting, {}))
      push(point);
    return none;
  }

  Index leave(Index context, Hits results) {
    const Body &body = *contexts[context].body;
    const Target &target = contexts[context].target;
    if (!namer.outlives(body, target, results)) {
      observer.meetsEnd(target);
      return none;
    }
    const std::optional<Cause> unknown =
        options.followReturns ? links.unknownCallersOf(body) : Cause::unknownCaller;
    if (unknown)
      observer.meets({*unknown, body.function});
    else if (links.callersOf(body).empty())
      observer.meetsEnd(target);
    if (options.followReturns)
      returns.push_back({context, std::move(results)});
    return none;
  }

  /// Callers wait for all nearer work, and come one by one, since there can be thousands.
  bool visitNextCaller(std::size_t pending) {
    Return &from = returns[pending];
    const Body &callee = *contexts[from.context].body;
    const llvm::ArrayRef<CallSite> sites = links.callersOf(callee);
    if (from.done == sites.size() || !takeStep())
      return false;
    const CallSite &site = sites[from.done++];
    const Target &target = contexts[from.context].target;
    const Index outside = contextOf(*site.body, namer.inCaller(callee, target, site, from.results));
    push({outside, {site.body->events[site.event].node, site.event + 1}});
    return true;
  }

  Links &links;
  Namer namer;
  const SearchOptions &options;
  Observer &observer;
  llvm::SmallVector<Context, 4> contexts;
  llvm::SmallDenseMap<const Body *, Index, 4> lastContexts;
  llvm::SmallVector<Task, 32> queue;
  llvm::SmallVector<Return, 1> returns;
  llvm::SmallDenseSet<std::pair<Index, Index>, 32> visited;
  std::size_t steps = 0;
  bool stopped = false;
};

} // namespace

bool search(Links &links, const SearchOptions &options, const Body &body, FlowPosition start,
            Target target, Observer &observer) {
  return Search(links, options, observer).run(body, start, std::move(target));
}

} // namespace irlens::passes::access
