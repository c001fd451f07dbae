#pragma once

#include "server/compiler/Compilers.h"
#include "server/platform/Descriptor.h"

namespace irlens::compiler {

/// A process outside the sandbox that runs compilers for a worker inside it. The broker does not
/// trust that worker, and itself decides which passes get a sandbox.
class Broker {
public:
  using Choose = Chosen (*)(const Dialects &, const Dialects &, const std::function<bool()> &);
  /// Both functions run in the new process.
  Broker(const std::function<void()> &setUp, Choose choose);
  ~Broker();

  /// As `compiler::choose`.
  Chosen choose(const Dialects &unknown, const Dialects &known);

private:
  class Remote;
  platform::Descriptor socket;
  std::map<std::pair<Dialects, Dialects>, std::unique_ptr<Remote>> remotes;
};

} // namespace irlens::compiler
