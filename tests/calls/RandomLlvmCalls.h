#pragma once

#include <random>
#include <string>

namespace irlens::test {

/// Functions of the LLVM dialect that mostly call those before them. They have blocks that cannot
/// be reached, ends that never return, allocas of each kind, and arguments that inlining copies.
inline std::string randomLlvmCalls(std::uint32_t seed) {
  constexpr unsigned functions = 16;
  std::mt19937 random(seed);
  const auto below = [&](unsigned limit) { return static_cast<unsigned>(random() % limit); };
  const auto oneIn = [&](unsigned odds, const std::string &text) {
    return below(odds) == 0 ? text : "";
  };
  unsigned values = 0;

  const auto statement = [&](unsigned function, bool isEntry) -> std::string {
    const std::string operands = "(%p, %n, %c) : (!llvm.ptr, i32, i1) -> ()";
    const unsigned kind = below(16);
    if (kind < 3 && (isEntry || below(8) == 0)) {
      const std::string name = "%v" + std::to_string(values++);
      return name + " = llvm.alloca " + (below(8) == 0 ? "%n" : "%one") +
             " x i64 : (i32) -> !llvm.ptr\n  llvm.store %n, " + name + " : i32, !llvm.ptr";
    }
    if (kind < 5)
      return "llvm.store %one, %p : i32, !llvm.ptr";
    if (kind == 5)
      return "llvm.call %p() : !llvm.ptr, () -> ()";
    if (kind == 6 || function == 0)
      return "llvm.call @ext" + operands;
    return "llvm.call @f" + std::to_string(below(below(30) == 0 ? functions : function)) + operands;
  };

  std::string text = "llvm.func @ext(!llvm.ptr, i32, i1)\n";
  for (unsigned function = 0; function < functions; ++function) {
    const std::string attribute = below(2) == 0 ? " {llvm.byval = i64}" : " {llvm.noalias}";
    text += "llvm.func @f" + std::to_string(function) + "(%p: !llvm.ptr" + oneIn(3, attribute) +
            ", %n: i32, %c: i1)";
    text += oneIn(3, below(2) == 0 ? " attributes {no_inline}"
                                   : " attributes {sym_visibility = \"private\"}");
    text += " {\n  %one = llvm.mlir.constant(1 : i32) : i32\n";
    const unsigned blocks = 1 + below(4);
    const auto label = [&] { return "^b" + std::to_string(1 + below(blocks - 1)); };
    for (unsigned block = 0; block < blocks; ++block) {
      if (block > 0)
        text += "^b" + std::to_string(block) + ":\n";
      for (unsigned left = below(4); left > 0; --left)
        text += "  " + statement(function, block == 0) + "\n";
      if (block + 1 == blocks || below(6) == 0)
        text += below(6) == 0 ? "  llvm.unreachable\n" : "  llvm.return\n";
      else
        text += "  llvm.cond_br %c, ^b" + std::to_string(block + 1) + ", " + label() + "\n";
    }
    text += "}\n";
  }
  return text;
}

} // namespace irlens::test
