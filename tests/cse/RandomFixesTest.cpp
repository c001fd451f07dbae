/// Runs random programs before and after each fix.
#include "tests/cse/Actions.h"

#include <random>
#include <regex>
#include <set>

using namespace irlens::test;

namespace {

/// Few values and few operators make for duplicates. Regions reuse their siblings' names, as the
/// printer does.
class Generator {
public:
  explicit Generator(std::uint32_t seed) : random(seed) {}

  /// Each `@fN` takes two `i32` and returns one. The last is `@f2`.
  std::string program() {
    for (function = 0; function < 3; ++function) {
      scope = {{"%a", "%b"}};
      text += "func.func @f" + std::to_string(function) + "(%a: i32, %b: i32) -> i32 {\n";
      line("%c0 = arith.constant 0 : index");
      line("%c1 = arith.constant 1 : index");
      line("%c3 = arith.constant 3 : index");
      statements(6);
      if (below(2) == 0) {
        const std::string test = condition();
        line("cf.cond_br " + test + ", ^early, ^late");
        text += "^early:\n";
        line("return " + number() + " : i32");
        text += "^late:\n";
        statements(3);
      }
      line("return " + summary() + " : i32");
      text += "}\n";
    }
    return text;
  }

private:
  struct Scope {
    std::vector<std::string> numbers;
    /// With their types.
    std::vector<std::pair<std::string, std::string>> buffers;
    int names = 0;
    int depth = 1;
  };

  std::size_t below(std::size_t limit) { return random() % limit; }
  template <typename T>
  T recent(const std::vector<T> &all) {
    return all[all.size() - 1 - below(std::min<std::size_t>(all.size(), 3))];
  }
  std::string number() { return below(2) == 0 ? scope.numbers[below(2)] : recent(scope.numbers); }
  std::string fresh() {
    return (scope.names % 2 == 0 ? "%" : "%v") + std::to_string(scope.names++);
  }
  void line(const std::string &code) { text += std::string(2 * scope.depth, ' ') + code + "\n"; }
  std::string define(const std::string &code) {
    std::string name = fresh();
    line(name + " = " + code);
    return name;
  }
  std::string pair() {
    const std::string first = number();
    return first + ", " + number();
  }
  std::string condition() { return define("arith.cmpi slt, " + pair() + " : i32"); }

  /// Depends on about half of the numbers, and leaves the others dead.
  std::string summary() {
    std::string sum = scope.numbers.back();
    for (const std::string &value : scope.numbers)
      if (below(2) == 0)
        sum = define("arith.subi " + value + ", " + sum + " : i32");
    return sum;
  }

  std::string element() {
    const auto [buffer, type] = recent(scope.buffers);
    return buffer + (below(2) == 0 ? "[%c0] : " : "[%c1] : ") + type;
  }

  void allocate() {
    const std::string size = below(2) == 0 ? "" : define("arith.constant 2 : index");
    const std::string type = size.empty() ? "memref<2xi32>" : "memref<?xi32>";
    const std::string buffer = define("memref.alloca(" + size + ") : " + type);
    for (const char *index : {"[%c0] : ", "[%c1] : "})
      line("memref.store " + number() + ", " + buffer + index + type);
    scope.buffers.emplace_back(buffer, type);
  }

  void region(const std::vector<std::string> &arguments) {
    const Scope outer = scope;
    ++scope.depth;
    scope.numbers.insert(scope.numbers.end(), arguments.begin(), arguments.end());
    statements(3);
    line("scf.yield " + summary() + " : i32");
    scope = outer;
  }

  void branch() {
    const std::string test = condition();
    const std::string result = define("scf.if " + test + " -> i32 {");
    region({});
    line("} else {");
    region({});
    line("}");
    scope.numbers.push_back(result);
  }

  void loop() {
    const std::string index = fresh();
    const std::string carried = fresh();
    const std::string result = define("scf.for " + index + " = %c0 to %c3 step %c1 iter_args(" +
                                      carried + " = " + number() + ") -> i32 {");
    region({carried});
    line("}");
    scope.numbers.push_back(result);
  }

  void statements(int count) {
    for (; count > 0; --count) {
      const std::size_t choice = below(12);
      if (choice < 2 && scope.depth < 3)
        choice == 0 ? branch() : loop();
      else if (choice < 4)
        allocate();
      else if (choice < 6 && !scope.buffers.empty())
        scope.numbers.push_back(define("memref.load " + element()));
      else if (choice < 8 && !scope.buffers.empty())
        line("memref.store " + number() + ", " + element() + " // write");
      else if (choice == 8 && function > 0)
        scope.numbers.push_back(define("func.call @f" + std::to_string(below(function)) + "(" +
                                       pair() + ") : (i32, i32) -> i32"));
      else
        scope.numbers.push_back(
            define((below(2) == 0 ? "arith.addi " : "arith.muli ") + pair() + " : i32"));
    }
  }

  std::mt19937 random;
  std::string text;
  Scope scope;
  std::size_t function = 0;
};

/// What each program prints for a few arguments.
std::vector<std::string> runAll(const std::vector<std::string> &programs) {
  std::string module;
  std::string main = R"(func.func @main() {
  %p = arith.constant 7 : i32
  %q = arith.constant -12345 : i32
)";
  constexpr std::array arguments = {"%p, %q", "%q, %p", "%p, %p"};
  for (std::size_t index = 0; index < programs.size(); ++index) {
    const std::string prefix = "p" + std::to_string(index);
    for (const char c : programs[index])
      module += c == '@' ? "@" + prefix : std::string(1, c);
    for (std::size_t call = 0; call < arguments.size(); ++call) {
      const std::string name = "%" + prefix + "_" + std::to_string(call);
      main += name + " = call @" + prefix + "f2(" + arguments[call] + ") : (i32, i32) -> i32\n" +
              "vector.print " + name + " : i32\n";
    }
  }
  const Outcome lowered =
      runMlirOpt({"--convert-scf-to-cf", "--convert-vector-to-llvm", "--convert-to-llvm"},
                 module + main + "return\n}\n");
  REQUIRE_MESSAGE(lowered.status == 0, lowered.err);
  const std::string runner = llvmTool("mlir-runner");
  const std::string printed =
      outputOf({runner, "--entry-point-result=void", "--shared-libs=" + runnerLibrary().string()},
               {.input = lowered.out});
  std::vector<std::string> outputs(programs.size());
  std::size_t lines = 0;
  for (const std::string_view line : split(printed))
    (outputs.at(lines++ / arguments.size()) += line) += ' ';
  REQUIRE(lines == programs.size() * arguments.size());
  return outputs;
}

} // namespace

TEST_CASE("no action changes what a random program computes") {
  std::set<std::string> kindsSeen;
  for (int round = 0; round < scaled(3); ++round) {
    const Opened file(Generator(seed() * 1000 + round).program());
    std::vector<std::string> programs = {file.text, afterAllFixes(file.text)};
    for (const Json &action : actionsOf(file)) {
      programs.push_back(afterAction(file, action));
      kindsSeen.insert(action["title"].get<std::string>().substr(0, 5));
    }
    const std::vector<std::string> outputs = runAll(programs);
    for (std::size_t index = 1; index < programs.size(); ++index)
      CHECK_MESSAGE(outputs[index] == outputs[0], file.text, "\nbecame\n", programs[index]);
  }
  CHECK(kindsSeen.size() > 3);
}

TEST_CASE("fixing all CSE findings gives what mlir-opt's CSE ends with") {
  std::string text;
  for (int round = 0; round < scaled(20); ++round)
    text += Generator(seed() * 1000 + round).program() + "// -----\n";
  std::string settled = runMlirOpt({"--split-input-file"}, text).out;
  for (std::string previous; settled != previous;) {
    previous = settled;
    CommandLine passes(10, "--cse");
    passes.emplace_back("--split-input-file");
    settled = runMlirOpt(passes, settled).out;
  }
  const std::string fixed = afterAllFixes(text, {{"kinds", {"cse"}}});
  REQUIRE(fixed.size() < text.size());
  CHECK(runMlirOpt({"--split-input-file"}, fixed).out == settled);
}
