/// Writes the ops of a random program that have no regions, each with the action that runs it.
#pragma once

#include "tests/nextaccess/RandomProgram.h"

#include <algorithm>
#include <map>
#include <random>
#include <utility>

namespace irlens::test {

/// An `array` has 8 elements and a `window` is 4 of them. A `variable` holds a window.
enum class Sort : std::uint8_t { number, index, array, window, variable };

struct Frame {
  Machine &machine;
  std::map<int, Datum> values;
  std::vector<int> stack;
};
using Action = std::function<void(Frame &)>;

class ProgramWriter {
protected:
  ProgramWriter(std::uint32_t seed, ProgramStyle style, OpNumber &nextOp)
      : random(seed), style(style), nextOp(nextOp) {}

  static std::string str(std::uint64_t number) { return std::to_string(number); }
  static std::string name(int value) { return "%v" + str(value); }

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

  std::mt19937 random;
  ProgramStyle style;
  OpNumber &nextOp;
  std::string text;
  std::vector<Sort> sorts;
  /// The values that the next op may use.
  std::vector<int> scope;
  /// Of the block in hand.
  std::vector<Action> actions;
};

} // namespace irlens::test
