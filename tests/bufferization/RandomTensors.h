#pragma once

#include <random>
#include <string>
#include <vector>

namespace irlens::test {

/// Makes functions on tensors that write, slice, loop, branch and call each other, in cycles too.
/// Each op starts on a line of its own.
class RandomTensors {
public:
  explicit RandomTensors(std::uint32_t seed) : random(seed) {}

  /// With `loopsYieldAny`, a loop may pass on a tensor that does not come from its argument.
  std::string module(unsigned functions, bool loopsYieldAny) {
    yieldsAny = loopsYieldAny;
    out = "func.func private @f0(" + type + ", " + type + ", f32, index, i1) -> " + type + "\n";
    for (current = 1; current <= functions; ++current) {
      out += "func.func @f" + std::to_string(current) + "(%a: " + type +
             (below(4) == 0 ? " {bufferization.writable = false}" : "") + ", %b: " + type +
             ", %x: f32, %i: index, %c: i1) -> " + type + " {\n";
      const std::string result = block({"%a", "%b"}, 0);
      out += "return " + result + " : " + type + "\n}\n";
    }
    return out;
  }

private:
  using Values = std::vector<std::string>;

  unsigned below(std::size_t limit) { return random() % limit; }
  std::string fresh() { return "%v" + std::to_string(names++); }
  std::string define(const std::string &op) {
    const std::string name = fresh();
    out += name + " = " + op + "\n";
    return name;
  }

  std::string block(Values values, int depth) {
    for (unsigned count = 1 + below(6); count > 0; --count) {
      const std::string first = values[below(values.size())];
      const std::string second = values[below(values.size())];
      values.push_back(depth < 2 && below(5) == 0 ? nested(values, first, depth)
                                                  : plain(first, second));
    }
    return values[values.size() - 1 - below(2)];
  }

  std::string plain(const std::string &first, const std::string &second) {
    const std::string outs = " outs(" + first + " : " + type + ") -> " + type;
    switch (below(9)) {
    case 0:
      return define(below(2) ? "tensor.empty() : " + type : "arith.constant dense<1.0> : " + type);
    case 1:
      return define("linalg.fill ins(%x : f32)" + outs);
    case 2:
      return define("linalg.exp ins(" + second + " : " + type + ")" + outs);
    case 3: {
      const std::string element = define("tensor.extract " + first + "[%i] : " + type);
      out += "vector.print " + element + " : f32\n";
      return second;
    }
    case 4: {
      const std::string slice =
          define("tensor.extract_slice " + first + "[%i] [4] [1] : " + type + " to " + part);
      const std::string changed = define("tensor.insert %x into " + slice + "[%i] : " + part);
      return define("tensor.insert_slice " + changed + " into " + (below(2) ? first : second) +
                    "[%i] [4] [1] : " + part + " into " + type);
    }
    case 5:
      return define("func.call @f" + std::to_string(below(12) == 0 ? current : below(current)) +
                    "(" + first + ", " + second + ", %x, %i, %c) : (" + type + ", " + type +
                    ", f32, index, i1) -> " + type);
    case 6:
      return define("arith.select %c, " + first + ", " + second + " : " + type);
    default:
      return define("tensor.insert %x into " + first + "[%i] : " + type);
    }
  }

  std::string nested(Values values, const std::string &first, int depth) {
    const std::string argument = fresh();
    std::string name;
    std::string last;
    if (below(2) == 0) {
      name = define("scf.if %c -> " + type + " {");
      last = block(values, depth + 1);
      out += "scf.yield " + last + " : " + type + "\n} else {\n";
      last = first;
    } else {
      name = define("scf.for " + fresh() + " = %i to %i step %i iter_args(" + argument + " = " +
                    first + ") -> " + type + " {");
      if (yieldsAny)
        values.push_back(argument);
      last = block(values, depth + 1);
      if (!yieldsAny)
        last = define("linalg.exp ins(" + last + " : " + type + ") outs(" + argument + " : " +
                      type + ") -> " + type);
    }
    out += "scf.yield " + last + " : " + type + "\n}\n";
    return name;
  }

  const std::string type = "tensor<8xf32>";
  const std::string part = "tensor<4xf32>";
  std::mt19937 random;
  std::string out;
  unsigned current = 0;
  unsigned names = 0;
  bool yieldsAny = false;
};

} // namespace irlens::test
