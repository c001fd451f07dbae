#include "tests/nextaccess/RandomProgram.h"

#include <algorithm>
#include <map>
#include <memory>
#include <random>
#include <utility>

namespace irlens::test {
namespace {

/// An `array` has 8 elements and a `window` is 4 of them. A `variable` holds a window.
enum class Sort : std::uint8_t { number, index, array, window, variable };

struct Frame {
  Machine &machine;
  std::map<int, Datum> values;
  std::vector<int> stack;
};
using Action = std::function<void(Frame &)>;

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

std::string str(std::uint64_t number) { return std::to_string(number); }
std::string name(int value) { return "%v" + str(value); }

class Generator {
public:
  Generator(std::uint32_t seed, ProgramStyle style, OpNumber &nextOp, Functions &functions)
      : random(seed), style(style), nextOp(nextOp), functions(functions) {}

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
  std::uint32_t below(std::size_t limit) { return random() % limit; }
  static Sort sortOfGlobal(int global) { return global == 2 ? Sort::variable : Sort::array; }
  static std::size_t sizeOf(Sort sort) { return sort == Sort::array ? 8 : 4; }

  std::string type(Sort sort) const {
    if (sort == Sort::number || sort == Sort::index)
      return style.usesPointers ? "i64" : "index";
    if (style.usesPointers)
      return "!llvm.ptr";
    const std::string window = "memref<4xi32, strided<[1], offset: ?>>";
    return sort == Sort::array    ? "memref<8xi32>"
           : sort == Sort::window ? window
                                  : "memref<" + window + ">";
  }
  std::string type(int value) const { return type(sorts[value]); }
  std::string typed(int value) const { return name(value) + " : " + type(value); }

  void line(const std::string &line) { text += line + '\n'; }
  void act(Action action) { actions.push_back(std::move(action)); }
  /// Numbers an op that touches memory.
  std::string tag(OpNumber &op) { return " {n = " + str(op = nextOp++) + "} "; }

  int fresh(Sort sort) {
    sorts.push_back(sort);
    return static_cast<int>(sorts.size()) - 1;
  }
  int define(Sort sort, const std::string &op) {
    const int value = scope.emplace_back(fresh(sort));
    line(name(value) + " = " + op);
    return value;
  }

  /// Prefers recent values, so that accesses meet.
  int pick(Sort sort) {
    std::vector<int> found;
    std::ranges::copy_if(scope, std::back_inserter(found),
                         [&](int value) { return sorts[value] == sort; });
    const std::size_t count = below(3) == 0 ? found.size() : std::min<std::size_t>(found.size(), 2);
    return found[found.size() - 1 - below(count)];
  }
  Sort anyAddress() { return below(2) == 0 ? Sort::array : Sort::window; }

  int constant(std::uint64_t number) {
    const int value = fresh(Sort::number);
    line(name(value) + " = arith.constant " + str(number) + " : " + type(value));
    act([=](Frame &frame) { frame.values[value] = {number}; });
    return value;
  }

  int arithmetic(const std::string &op, int left, std::uint64_t right) {
    const int operand = constant(right);
    const int value = fresh(Sort::number);
    line(name(value) + " = arith." + op + " " + name(left) + ", " + typed(operand));
    act([=](Frame &frame) {
      const std::uint64_t number = frame.values[left].number;
      frame.values[value] = {op == "muli"   ? number * right
                             : op == "addi" ? number + right
                                            : number % right};
    });
    return value;
  }

  /// A number below `limit` that differs from run to run.
  int scrambled(std::uint64_t limit) {
    const int mixed = arithmetic("muli", arithmetic("addi", pick(Sort::number), below(99)), 7919);
    return arithmetic("remui", arithmetic("remui", mixed, 1009 + below(50)), limit);
  }

  /// Below 4.
  int index() {
    if (below(2) == 0)
      return constant(below(below(2) == 0 ? 2 : 4));
    return below(3) == 0 ? arithmetic("addi", pick(Sort::index), 1) : pick(Sort::index);
  }

  /// Gives a number that is 0 or 1, and the name of that as an `i1`.
  std::pair<int, std::string> condition() {
    const bool isKnown = below(10) == 0;
    const std::uint32_t known = below(2);
    const int bit = isKnown ? constant(known) : scrambled(2);
    const std::string flag = "%c" + str(bit);
    if (isKnown)
      line(flag + " = arith.constant " + str(known) + " : i1");
    else
      line(flag + " = arith." + (style.usesPointers ? "trunci " : "index_cast ") + typed(bit) +
           " to i1");
    return {bit, flag};
  }

  int allocation(Sort sort) {
    const bool onHeap = !style.usesPointers && sort == Sort::array && below(2) == 0;
    const int value =
        define(sort, style.usesPointers
                         ? "llvm.alloca %one x !llvm.array<8 x i32> : (i32) -> !llvm.ptr"
                         : (onHeap ? "memref.alloc() : " : "memref.alloca() : ") + type(sort));
    act([=](Frame &frame) {
      frame.values[value] = frame.machine.allocate(onHeap);
      if (!onHeap)
        frame.stack.push_back(frame.values[value].object);
    });
    return value;
  }

  int global(int object) {
    const Sort sort = sortOfGlobal(object);
    const int value =
        define(sort, (style.usesPointers ? "llvm.mlir.addressof @g" : "memref.get_global @g") +
                         str(object) + " : " + type(sort));
    act([=](Frame &frame) { frame.values[value] = {0, object}; });
    return value;
  }

  static std::string offsetOp(int address, int offset) {
    return "llvm.getelementptr " + name(address) + "[" + name(offset) +
           "] : (!llvm.ptr, i64) -> !llvm.ptr, i32";
  }

  static Datum element(Frame &frame, int address, int offset) {
    return {frame.values[address].number + frame.values[offset].number,
            frame.values[address].object};
  }

  void addWindow() {
    const int array = pick(Sort::array);
    const int offset = below(3) == 0 ? constant(4) : index();
    const int value =
        define(Sort::window, style.usesPointers
                                 ? offsetOp(array, offset)
                                 : "memref.subview " + name(array) + "[" + name(offset) +
                                       "] [4] [1] : memref<8xi32> to " + type(Sort::window));
    act([=](Frame &frame) { frame.values[value] = element(frame, array, offset); });
  }

  void addSelect() {
    const Sort sort = anyAddress();
    const int yes = pick(sort);
    const int no = pick(sort);
    const auto [bit, flag] = condition();
    const int value = define(sort, "arith.select " + flag + ", " + name(yes) + ", " + typed(no));
    act([=](Frame &frame) {
      frame.values[value] = frame.values[frame.values[bit].number != 0 ? yes : no];
    });
  }

  /// Loads or stores one element, or two as a vector.
  void addAccess(bool stores) {
    const int address = pick(anyAddress());
    addAccess(stores, address, index(), sorts[address] == Sort::array && below(4) == 0 ? 2 : 1);
  }

  /// Writes an element that only a later iteration reads.
  void addStencil() {
    const int array = pick(Sort::array);
    const int here = pick(Sort::index);
    addAccess(true, array, arithmetic("addi", here, 1), 1);
    addAccess(false, array, here, 1);
  }

  void addAccess(bool stores, int address, int offset, std::size_t count) {
    OpNumber op = 0;
    const std::string attribute = tag(op);
    const std::string moved = count == 1 ? "i32" : "vector<2xi32>";
    const std::string start = stores ? std::string(".store ") + (count == 1 ? "%one, " : "%two, ")
                                     : std::string(".load ");
    const std::string result = stores ? "" : "%r" + str(op) + " = ";
    if (style.usesPointers) {
      line("%p" + str(op) + " = " + offsetOp(address, offset));
      line(result + "llvm" + start + "%p" + str(op) + attribute + ": " +
           (stores ? moved + ", !llvm.ptr" : "!llvm.ptr -> " + moved));
    } else {
      line(result + (count == 1 ? "memref" : "vector") + start + name(address) + "[" +
           name(offset) + "]" + attribute + ": " + type(address) +
           (count == 1 ? "" : ", " + moved));
    }
    act([=](Frame &frame) {
      if (stores)
        frame.machine.write(op, element(frame, address, offset), count);
      else
        frame.machine.read(op, element(frame, address, offset), count);
    });
  }

  void addCopyOrFill() {
    const Sort sort = anyAddress();
    const int to = pick(sort);
    const int from = pick(sort);
    const bool copies = below(2) == 0;
    OpNumber op = 0;
    if (style.usesPointers) {
      const int bytes = constant(4 * sizeOf(sort));
      line((copies ? "\"llvm.intr.memmove\"(" : "\"llvm.intr.memset\"(") + name(to) + ", " +
           (copies ? name(from) : "%byte") + ", " + name(bytes) + ") <{isVolatile = false}>" +
           tag(op) + ": (!llvm.ptr, " + (copies ? "!llvm.ptr" : "i8") + ", i64) -> ()");
    } else if (copies) {
      line("memref.copy " + name(from) + ", " + name(to) + tag(op) + ": " + type(from) + " to " +
           type(to));
    } else {
      line("linalg.fill" + tag(op) + "ins(%one : i32) outs(" + typed(to) + ")");
    }
    act([=](Frame &frame) {
      if (copies)
        frame.machine.read(op, frame.values[from], sizeOf(sort));
      frame.machine.write(op, frame.values[to], sizeOf(sort));
    });
  }

  void addAssignment(int variable) {
    const int window = pick(Sort::window);
    OpNumber op = 0;
    line(style.usesPointers ? "llvm.store " + name(window) + ", " + name(variable) + tag(op) +
                                  ": !llvm.ptr, !llvm.ptr"
                            : "memref.store " + name(window) + ", " + name(variable) + "[]" +
                                  tag(op) + ": " + type(variable));
    act([=](Frame &frame) {
      frame.machine.write(op, frame.values[variable], 1, frame.values[window]);
    });
  }

  void addFetch() {
    const int variable = pick(Sort::variable);
    OpNumber op = 0;
    const int value =
        define(Sort::window,
               style.usesPointers
                   ? "llvm.load " + name(variable) + tag(op) + ": !llvm.ptr -> !llvm.ptr"
                   : "memref.load " + name(variable) + "[]" + tag(op) + ": " + type(variable));
    act([=](Frame &frame) {
      frame.values[value] = frame.machine.read(op, frame.values[variable]);
    });
  }

  void addFree() {
    const int array = pick(Sort::array);
    OpNumber op = 0;
    line("memref.dealloc " + name(array) + tag(op) + ": " + type(array));
    act([=](Frame &frame) { frame.machine.free(op, frame.values[array]); });
  }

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
         str(index) + "(" + typed(number) + ", " + typed(array) + ", " + typed(window) + ") -> " +
         type(window) + " {");
    line("%one = arith.constant 1 : i32\n%byte = arith.constant 1 : i8");
    line("%two = arith.constant dense<1> : vector<2xi32>");
    std::tie(function.body, function.result) =
        block({number, array, window}, Sort::window, "return");
    line("}");
  }

  std::mt19937 random;
  ProgramStyle style;
  OpNumber &nextOp;
  Functions &functions;
  std::string text;
  std::vector<Sort> sorts;
  std::vector<int> scope;
  std::vector<Action> actions;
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
    const Datum array = input % 5 == 0 ? Datum{0, 0} : machine.allocate(true);
    const Datum window = {input % 4, input % 3 == 0 ? array.object : machine.allocate(true).object};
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
