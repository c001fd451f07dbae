#pragma once

#include "server/features/tool/OpList.h"

#include <map>

namespace irlens::tool {

/// Generic form does not say which ops are calls, so this goes by MLIR's conventions: a `callee`
/// attribute, or a name such as `call_indirect`.
bool isCall(const ListedOp &op);
/// Empty for an indirect call.
std::string calleeName(const ListedOp &call);

/// Which symbols of a listing call or name which. All numbers are indices of ops.
class Symbols {
public:
  explicit Symbols(const std::vector<ListedOp> &ops);

  struct Function {
    bool reachable = false;
    /// The ops that call, and that otherwise name, each other function.
    std::map<std::size_t, std::vector<std::size_t>> calls;
    std::map<std::size_t, std::vector<std::size_t>> references;
    std::vector<std::size_t> callers;
    std::size_t scc = 0;
    /// The ops inside it.
    std::size_t size = 0;
  };
  struct Scc {
    std::vector<std::size_t> members;
    bool recursive = false;
  };

  /// The nearest function around each op.
  std::vector<std::optional<std::size_t>> owners;
  std::map<std::size_t, Function> functions;
  /// Callees first.
  std::vector<Scc> sccs;

private:
  void findSccs();
};

} // namespace irlens::tool
