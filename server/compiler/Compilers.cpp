#include "server/compiler/Compilers.h"

#include "server/compiler/Broker.h"
#include "server/compiler/OptTool.h"

#include <utility>

namespace irlens::compiler {
namespace {

struct Configured {
  Options options;
  std::optional<OptTool> optTool;
  std::optional<Python> python;
  bool isPythonNamed = false;
  std::unique_ptr<Broker> broker;
  bool isOutOfReach = false;
};

/// Never destroyed: a worker's compilers end with it.
Configured *current = new Configured();
Configured &configured() { return *current; }

Chosen chooseHere(const Dialects &unknown, const Dialects &known,
                  const std::function<bool()> &proceed) {
  Configured &all = configured();
  Compiler *optTool = all.optTool ? &*all.optTool : nullptr;
  if (!all.python || (unknown.empty() && (optTool || !all.isPythonNamed)))
    return {optTool};
  Dialects wanted = unknown;
  if (optTool || unknown.empty())
    wanted.insert(known.begin(), known.end());
  const Python::Choice &choice = all.python->choose(wanted, proceed);
  if (choice.package && (choice.hasAll || (!optTool && !unknown.empty())))
    return {choice.package};
  return {optTool, optTool || !all.isPythonNamed ? "" : choice.failure};
}

} // namespace

void configure(const Options &options) {
  Configured &all = configured();
  all.options = options;
  if (!options.optTool.empty())
    all.optTool.emplace(options.optTool, options.timeLimit);
  if (!options.python.empty() && (options.isPythonNamed || !all.optTool))
    all.python.emplace(options.python, options.timeLimit);
  all.isPythonNamed = all.python && options.isPythonNamed;
}

bool isConfigured() {
  const Configured &all = configured();
  return !all.isOutOfReach && (all.optTool || all.python);
}

bool isNamed() { return isConfigured() && (configured().optTool || configured().isPythonNamed); }

OptTool *configuredOptTool() { return configured().optTool ? &*configured().optTool : nullptr; }

Chosen choose(const Dialects &unknown, const Dialects &known,
              const std::function<bool()> &proceed) {
  if (!isConfigured())
    return {};
  Broker *broker = configured().broker.get();
  return broker ? broker->choose(unknown, known) : chooseHere(unknown, known, proceed);
}

void prepareForSandbox(bool stays) {
  Configured &all = configured();
  if (!stays)
    all.isOutOfReach = true;
  else if (isConfigured() && !all.broker)
    all.broker = std::make_unique<Broker>(
        [] {
          // The processes that the worker has started are not the broker's.
          static Configured *const inherited = std::exchange(current, new Configured());
          configure(inherited->options);
        },
        chooseHere);
}

} // namespace irlens::compiler
