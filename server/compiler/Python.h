#pragma once

#include "server/compiler/Compiler.h"

#include <map>
#include <memory>
#include <set>

namespace irlens::compiler {

using Dialects = std::set<std::string, std::less<>>;

/// An interpreter that runs adapter.py. It is started when first needed, stays up, and is started
/// anew after a crash. Passes that a client names get a process for each package, in the sandbox.
class Python {
public:
  /// `program` is a path, or a name on PATH.
  Python(std::string program, std::chrono::milliseconds timeLimit);
  ~Python();

  struct Choice {
    /// Null if no package has any of the dialects.
    Compiler *package = nullptr;
    bool hasAll = false;
    /// Why the interpreter, or a package that may have them, could not be asked.
    std::string failure;
  };
  /// The installed package that has the most of `dialects`.
  const Choice &choose(const Dialects &dialects, const std::function<bool()> &proceed);

private:
  class Adapter;
  class Package;
  std::string program;
  std::chrono::milliseconds timeLimit;
  std::unique_ptr<Adapter> trusted;
  std::map<std::string, std::unique_ptr<Package>> packages;
  std::map<Dialects, Choice> choices;
};

/// The interpreter of the active environment, or else the one on PATH; empty if there is none.
std::string findPython();

} // namespace irlens::compiler
