#pragma once

#include <algorithm>
#include <random>
#include <string>
#include <vector>

namespace irlens::test {

/// Makes functions that call each other: in cycles, with mixed visibility, from regions, through
/// their addresses, and with several blocks.
class RandomCalls {
public:
  /// Every symbol starts with `prefix`.
  RandomCalls(std::uint32_t seed, std::string prefix)
      : random(seed), prefix(std::move(prefix)), count(2 + below(7)), cyclePercent(below(3) * 20) {}

  /// The declarations first, then one text for each function.
  std::vector<std::string> module() {
    std::vector<std::string> parts{
        "func.func private @" + prefix + "ext(i32) -> i32\n" + "func.func private @" + prefix +
        "keep(" + type + ")\n" + "func.func private @" + prefix + "apply(%f: " + type +
        ", %x: i32, %c: i1) -> i32 {\n  %r = call_indirect %f(%x, %c) : " + type +
        "\n  return %r : i32\n}\n"};
    for (unsigned i = 0; i < count; ++i)
      parts.push_back(function(i));
    std::shuffle(parts.begin() + 1, parts.end(), random);
    return parts;
  }

  std::string function(unsigned index) {
    current = index;
    value = "%x";
    out = "func.func " + pick({"", "private ", "private ", "private ", "nested "}) + nameOf(index) +
          "(%x: i32, %c: i1) -> i32" + (below(12) == 0 ? " attributes {no_inline}" : "") + " {\n";
    statements(0);
    if (below(3) == 0) {
      const std::string before = value;
      const std::string test = condition();
      out += "  cf.cond_br " + test + ", ^left, ^join(" + before + " : i32)\n^left:\n";
      statements(0);
      out += "  cf.br ^join(" + value + " : i32)\n^join(%joined: i32):\n";
      value = "%joined";
      statements(1);
    }
    return out + "  return " + value + " : i32\n}\n";
  }

  unsigned below(unsigned limit) { return random() % limit; }
  unsigned size() const { return count; }
  std::string nameOf(unsigned index) const { return "@" + prefix + "f" + std::to_string(index); }

private:
  std::string pick(const std::vector<std::string> &choices) {
    return choices[below(choices.size())];
  }

  std::string define(const std::string &op) {
    std::string name = "%v" + std::to_string(values++);
    out += "  " + name + " = " + op + "\n";
    return name;
  }

  std::string condition() {
    return below(3) != 0 ? "%c" : define("arith.constant " + pick({"true", "false"}));
  }

  void statements(unsigned depth) {
    for (unsigned left = below(depth == 0 ? 4 : 3); left > 0; --left)
      statement(depth);
  }

  void region(unsigned depth, std::string start) {
    value = std::move(start);
    statements(depth + 1);
    out += "  scf.yield " + value + " : i32\n";
  }

  void structured(unsigned depth) {
    const std::string before = value;
    const std::string name = "%r" + std::to_string(values++);
    if (below(2) == 0) {
      const std::string test = condition();
      out += "  " + name + " = scf.if " + test + " -> i32 {\n";
      region(depth, before);
      out += "  } else {\n";
      region(depth, before);
    } else {
      const std::string step = define("arith.constant 1 : i32");
      out += "  " + name + " = scf.for " + name + "i = " + step + " to %x step " + step +
             " iter_args(" + name + "a = " + before + ") -> i32 : i32 {\n";
      region(depth, name + "a");
    }
    out += "  }\n";
    value = name;
  }

  void statement(unsigned depth) {
    const unsigned kind = below(14);
    const bool goesAnywhere = below(100) < cyclePercent;
    if (kind < 2 && depth < 2)
      return structured(depth);
    if (kind < 4) {
      value = define("arith." + pick({"addi ", "muli ", "xori "}) + value + ", %x : i32");
      return;
    }
    if (kind < 5 || (current == 0 && !goesAnywhere)) {
      value = define("func.call @" + prefix + "ext(" + value + ") : (i32) -> i32");
      return;
    }
    const std::string callee = nameOf(below(goesAnywhere ? count : current));
    const std::string arguments = value + ", " + condition() + ") : ";
    if (kind < 11) {
      value = define("func.call " + callee + "(" + arguments + type);
      return;
    }
    const std::string address = define("func.constant " + callee + " : " + type);
    if (kind == 11)
      value = define("func.call_indirect " + address + "(" + arguments + type);
    else if (kind == 12)
      value = define("func.call @" + prefix + "apply(" + address + ", " + arguments + "(" + type +
                     ", i32, i1) -> i32");
    else
      out += "  func.call @" + prefix + "keep(" + address + ") : (" + type + ") -> ()\n";
  }

  static constexpr const char *type = "(i32, i1) -> i32";
  std::mt19937 random;
  std::string prefix;
  unsigned count;
  unsigned cyclePercent;
  unsigned current = 0;
  unsigned values = 0;
  std::string value;
  std::string out;
};

} // namespace irlens::test
