#include "tests/nextaccess/RandomProgram.h"

#include "tests/nextaccess/ProgramWriter.h"

#include <memory>

namespace irlens::test {
namespace {

/// Every function takes a number, an array and a window, and returns a window.
struct Function {
  std::array<int, 3> parameters{};
  Action body;
  int result = 0;

  Datum call(Machine &machine, std::array<Datum, 3> arguments) const {
    Frame frame{machine, {}, {}};
    for (std::size_t at = 0; at < arguments.size(); ++at)
      frame.values[parameters[at]] = arguments[at];
    body(frame);
    for (const int object : frame.stack)
      machine.endLifeOf(object);
    return frame.values[result];
  }
};
using Functions = std::array<Function, 4>;

/// Adds calls, branches and loops, and chooses the statements.
class Generator : ProgramWriter {
public:
  Generator(std::uint32_t seed, ProgramStyle style, OpNumber &nextOp, Functions &functions)
      : ProgramWriter(seed, style, nextOp), functions(functions) {}

  std::string generate() {
    for (int global = 0; global < Machine::globalCount; ++global)
      line(style.usesPointers
               ? "llvm.mlir.global internal @g" + str(global) + "() : !llvm.array<8 x i32>"
               : "memref.global \"private\" @g" + str(global) + " : " + type(sortOfGlobal(global)) +
                     " = uninitialized");
    line("func.func private @outside(" + type(Sort::number) + ", " + type(Sort::window) + ")");
    for (std::size_t index = 0; index < functions.size(); ++index)
      addFunction(index);
    return text;
  }

private:
  void addCall() {
    // Most calls go down the list, so that most runs end.
    const std::size_t first = below(4) == 0 ? 1 : current + 1;
    if (first >= functions.size() || (first <= current && depth == 0))
      return;
    const std::size_t index = first + below(functions.size() - first);
    const std::array arguments = {scrambled(997), pick(Sort::array), pick(Sort::window)};
    const int value = define(Sort::window, "func.call @f" + str(index) + "(" + name(arguments[0]) +
                                               ", " + name(arguments[1]) + ", " +
                                               name(arguments[2]) + ") : " + signature());
    act([=, callee = &functions[index]](Frame &frame) {
      auto &values = frame.values;
      values[value] = callee->call(
          frame.machine, {values[arguments[0]], values[arguments[1]], values[arguments[2]]});
    });
  }

  void addOutsideCall() {
    const int choice = scrambled(997);
    const int window = pick(Sort::window);
    line("func.call @outside(" + name(choice) + ", " + name(window) + ") : (" + type(choice) +
         ", " + type(window) + ") -> ()");
    act([=](Frame &frame) {
      frame.machine.runOutside(frame.values[window], frame.values[choice].number);
    });
  }

  void addIf() {
    const Sort sort = anyAddress();
    const auto [bit, flag] = condition();
    const int value = fresh(sort);
    line(name(value) + " = scf.if " + flag + " -> (" + type(sort) + ") {");
    const auto yes = block({}, sort, "scf.yield");
    line("} else {");
    const auto no = block({}, sort, "scf.yield");
    line("}");
    scope.push_back(value);
    act([=](Frame &frame) {
      const auto &[action, yielded] = frame.values[bit].number != 0 ? yes : no;
      action(frame);
      frame.values[value] = frame.values[yielded];
    });
  }

  void addLoop() {
    const Sort sort = anyAddress();
    const int initial = pick(sort);
    const int zero = constant(0);
    const int one = constant(1);
    const int trips = below(2) == 0 ? constant(below(4)) : scrambled(4);
    const int counter = fresh(Sort::index);
    const int carried = fresh(sort);
    const int value = fresh(sort);
    line(name(value) + " = scf.for " + name(counter) + " = " + name(zero) + " to " + name(trips) +
         " step " + name(one) + " iter_args(" + name(carried) + " = " + name(initial) + ") -> (" +
         type(sort) + ")" + (style.usesPointers ? " : i64 {" : " {"));
    const auto [action, yielded] = block({counter, carried}, sort, "scf.yield");
    line("}");
    scope.push_back(value);
    act([=](Frame &frame) {
      frame.values[carried] = frame.values[initial];
      for (std::uint64_t trip = 0; trip < frame.values[trips].number; ++trip) {
        frame.values[counter] = {trip};
        action(frame);
        frame.values[carried] = frame.values[yielded];
      }
      frame.values[value] = frame.values[carried];
    });
  }

  void addIndex() {
    const int value = scope.emplace_back(scrambled(3));
    sorts[value] = Sort::index;
  }

  void addStatement() {
    const std::uint32_t roll = below(100);
    const std::array<std::pair<std::uint32_t, std::function<void()>>, 17> table = {{
        {4, [&] { addStencil(); }},
        {22, [&] { addAccess(true); }},
        {36, [&] { addAccess(false); }},
        {45, [&] { allocation(Sort::array); }},
        {54, [&] { addWindow(); }},
        {57, [&] { addSelect(); }},
        {62, [&] { addCopyOrFill(); }},
        {64, [&] { global(static_cast<int>(below(3))); }},
        {66, [&] { addAssignment(allocation(Sort::variable)); }},
        {70, [&] { addAssignment(pick(Sort::variable)); }},
        {75, [&] { addFetch(); }},
        {77, [&] { addIndex(); }},
        {83, [&] { addCall(); }},
        {85, [&] { style.isOpen ? addOutsideCall() : addCall(); }},
        {86, [&] { style.usesPointers || depth == 0 ? addWindow() : addFree(); }},
        {93, [&] { depth < 2 ? addIf() : addAccess(true); }},
        {100, [&] { depth < 2 ? addLoop() : addAccess(false); }},
    }};
    std::ranges::find_if(table, [&](const auto &row) { return roll < row.first; })->second();
  }

  /// Some statements, and a terminator that passes on a value of `sort`.
  std::pair<Action, int> block(const std::vector<int> &arguments, Sort sort,
                               const std::string &terminator) {
    const std::vector<int> outerScope = scope;
    std::vector<Action> outerActions = std::exchange(actions, {});
    scope.insert(scope.end(), arguments.begin(), arguments.end());
    if (++depth == 0) {
      addIndex();
      const int variable = current == 0 ? global(2) : allocation(Sort::variable);
      addAssignment(variable);
    }
    for (std::uint32_t count = below(depth == 0 ? lengths[current] : 7); count > 0; --count)
      addStatement();
    // A function that returned its own stack would end most runs early.
    const int yielded = depth == 0 && below(2) == 0 ? arguments.back() : pick(sort);
    line(terminator + " " + typed(yielded));
    --depth;
    scope = outerScope;
    return {[all = std::exchange(actions, std::move(outerActions))](Frame &frame) {
              for (const Action &action : all) {
                frame.machine.step();
                action(frame);
                frame.machine.witness.completes();
              }
            },
            yielded};
  }

  std::string signature() const {
    return "(" + type(Sort::number) + ", " + type(Sort::array) + ", " + type(Sort::window) +
           ") -> " + type(Sort::window);
  }

  void addFunction(std::size_t index) {
    current = index;
    Function &function = functions[index];
    const auto [number, array, window] =
        function.parameters = {fresh(Sort::number), fresh(Sort::array), fresh(Sort::window)};
    line(std::string("func.func ") + (index == 0 && style.isOpen ? "" : "private ") + "@f" +
         str(index) + "(" + typed(number) + ", " + typed(array) +
         (index == 0 && style.hasNoAlias ? " {llvm.noalias}, " : ", ") + typed(window) + ") -> " +
         type(window) + " {");
    line("%one = arith.constant 1 : i32\n%byte = arith.constant 1 : i8");
    line("%two = arith.constant dense<1> : vector<2xi32>");
    std::tie(function.body, function.result) =
        block({number, array, window}, Sort::window, "return");
    line("}");
  }

  Functions &functions;
  /// Short callees often leave their arguments alone, so that searches come out of them again.
  static constexpr std::array<std::size_t, 4> lengths = {24, 14, 8, 4};
  std::size_t current = 0;
  /// Of regions inside the function's own.
  int depth = -1;
};

} // namespace

RandomProgram::RandomProgram(std::uint32_t seed, ProgramStyle style, OpNumber &nextOp) {
  const auto functions = std::make_shared<Functions>();
  text = Generator(seed, style, nextOp, *functions).generate();
  run = [functions, style](Witness &witness, std::uint64_t input) {
    Machine machine(witness);
    const Datum array = input % 5 == 0 && !style.hasNoAlias ? Datum{0, 0} : machine.allocate(true);
    const Datum window = {input % 4, input % 3 == 0 && !style.hasNoAlias
                                         ? array.object
                                         : machine.allocate(true).object};
    try {
      const Datum result = functions->front().call(machine, {{{input}, array, window}});
      if (style.isOpen)
        for (const Datum seen : {array, window, result})
          machine.runOutside(seen, input % 2 == 0 ? UINT64_MAX : 0);
      machine.finish();
    } catch (const Abandoned &) {
      witness.completes();
    }
  };
}

} // namespace irlens::test
