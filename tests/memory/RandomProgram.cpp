#include "tests/memory/RandomProgram.h"

#include <algorithm>
#include <utility>

namespace irlens::test {
namespace {

using Kind = Statement::Kind;
using Block = Statement::Block;

struct Generator {
  int below(std::size_t bound) { return static_cast<int>(random() % bound); }

  Condition condition(bool isInLoop) {
    auto kind = static_cast<Condition::Kind>(below(shape == RandomProgram::Shape::any ? 5 : 4));
    if (kind == Condition::Kind::index && !isInLoop)
      kind = Condition::Kind::flag;
    return {kind, below(kind == Condition::Kind::flag ? 2 : 3), below(2) == 0};
  }

  Block block(std::vector<int> names, int depth, bool isInLoop) {
    static constexpr Kind kinds[] = {
        Kind::allocate, Kind::allocate,  Kind::free,        Kind::free,
        Kind::load,     Kind::store,     Kind::store,       Kind::view,
        Kind::call,     Kind::putInSlot, Kind::getFromSlot, Kind::select,
        Kind::setFlag,  Kind::branch,    Kind::branch,      Kind::loop};
    const std::size_t choices = shape == RandomProgram::Shape::straight ? 11 : depth < 2 ? 16 : 13;
    const auto pick = [&] { return names[std::max(below(names.size()), below(names.size()))]; };
    Block made;
    for (int count = depth == 0 ? 3 + below(10) : below(4); count > 0; --count) {
      Statement each{kinds[below(choices)], next, pick(), pick(), below(3), condition(isInLoop)};
      next += 2;
      if (each.kind == Kind::call && callees == 0)
        continue;
      if (each.kind == Kind::allocate)
        each.number = 4 << below(5);
      if (each.kind == Kind::call)
        each.number = below(callees);
      if (each.kind == Kind::branch)
        for (int arm = 0; arm < 2; ++arm)
          each.blocks.push_back(block(names, depth + 1, isInLoop));
      if (each.kind == Kind::loop) {
        each.number = below(5) - 1;
        std::vector<int> inside = names;
        inside.push_back(each.result + 1);
        each.blocks.push_back(block(inside, depth + 1, true));
      }
      if (!std::set{Kind::free, Kind::load, Kind::store, Kind::putInSlot, Kind::setFlag}.contains(
              each.kind))
        names.push_back(each.result);
      made.statements.push_back(std::move(each));
    }
    made.yielded = pick();
    return made;
  }

  std::mt19937 &random;
  RandomProgram::Shape shape;
  std::size_t callees = 0;
  int next = 2;
};

/// `$r`, `$a` and `$b` are a statement's buffers, `$n` its number, `$t` a name of its own, and `$T`
/// the type of a buffer.
struct Spelling {
  const char *memref;
  const char *llvm;
};

class Printer {
public:
  explicit Printer(bool asLlvm) : asLlvm(asLlvm) {
    add({"", "llvm.func @malloc(i64) -> $T\nllvm.func @free($T)"}, {});
  }

  void addFunction(Block &body, std::size_t number, bool isPublic) {
    const std::string head = "@f" + std::to_string(number) +
                             "(%v0: $T, %v1: $T, %f0: i1, %f1: i1, %n: $I, %x: f32) -> $T {";
    expand(std::string(asLlvm ? "llvm.func " : "func.func ") +
               (isPublic ? ""
                : asLlvm ? "internal "
                         : "private ") +
               head,
           {});
    for (const int constant : {0, 1, 2, 3, 4, 8, 16, 32, 64, 128, 256})
      add({"%c$n = arith.constant $n : index", "%c$n = llvm.mlir.constant($n : i64) : i64"},
          {.number = constant});
    add({"%true = arith.constant true\n%word = arith.constant 7 : i32\n"
         "%slot = memref.alloca() : memref<$T>\nmemref.store %v0, %slot[] : memref<$T>\n"
         "%flag = memref.alloca() : memref<i1>\nmemref.store %true, %flag[] : memref<i1>",
         "%true = llvm.mlir.constant(true) : i1\n%word = llvm.mlir.constant(7 : i32) : i32\n"
         "%slot = llvm.alloca %c1 x $T : (i64) -> $T\nllvm.store %v0, %slot : $T, $T\n"
         "%flag = llvm.alloca %c1 x i1 : (i64) -> $T\nllvm.store %true, %flag : i1, $T"},
        {});
    addBlock(body, {"return $a : $T\n}", "llvm.return $a : $T\n}"}, {});
  }

  std::string text;

private:
  void add(Spelling spelling, const Statement &each) {
    expand(asLlvm ? spelling.llvm : spelling.memref, each);
  }

  void expand(const std::string &pattern, const Statement &each) {
    const std::map<char, std::string> parts = {
        {'r', "%v" + std::to_string(each.result)},
        {'R', "%v" + std::to_string(each.result + 1)},
        {'a', "%v" + std::to_string(each.first)},
        {'b', "%v" + std::to_string(each.second)},
        {'n', std::to_string(each.number)},
        {'B', std::to_string(4 * each.number)},
        {'t', "t" + std::to_string(each.result)},
        {'T', asLlvm ? "!llvm.ptr" : "memref<?xi32>"},
        {'I', asLlvm ? "i64" : "index"},
        {'i', index},
        {'u', each.number < 0 ? "%n" : "%c" + std::to_string(each.number)}};
    for (std::size_t at = 0; at < pattern.size(); ++at)
      text += pattern[at] == '$' ? parts.at(pattern[++at]) : std::string(1, pattern[at]);
    text += '\n';
    lines += 1 + std::ranges::count(pattern, '\n');
  }

  /// Defines `%$tc`.
  void addCondition(const Statement &each) {
    static constexpr Spelling spellings[] = {
        {"%$tp = arith.andi %f$n, %true : i1", "%$tp = llvm.and %f$n, %true : i1"},
        {"%$tp = arith.cmpi slt, %n, %c$n : index", "%$tp = llvm.icmp \"slt\" %n, %c$n : i64"},
        {"%$tp = arith.cmpi eq, $i, %c$n : index", "%$tp = llvm.icmp \"eq\" $i, %c$n : i64"},
        {"%$tp = memref.load %flag[] : memref<i1>", "%$tp = llvm.load %flag : $T -> i1"},
        {"%$tp = arith.cmpf uno, %x, %x : f32", "%$tp = llvm.fcmp \"uno\" %x, %x : f32"}};
    add(spellings[static_cast<int>(each.condition.kind)],
        {.result = each.result, .number = each.condition.number});
    add(each.condition.isNegated
            ? Spelling{"%$tc = arith.xori %$tp, %true : i1", "%$tc = llvm.xor %$tp, %true : i1"}
            : Spelling{"%$tc = arith.ori %$tp, %$tp : i1", "%$tc = llvm.or %$tp, %$tp : i1"},
        each);
  }

  void addBlock(Block &block, Spelling end, const Statement &owner) {
    for (Statement &each : block.statements)
      addStatement(each);
    add(end, {.result = owner.result, .first = block.yielded});
  }

  void addStatement(Statement &each) {
    static constexpr Spelling spellings[] = {
        {"$r = memref.alloc(%c$n) : $T", "$r = llvm.call @malloc(%c$B) : (i64) -> $T"},
        {"memref.dealloc $a : $T", "llvm.call @free($a) : ($T) -> ()"},
        {"%$t = memref.load $a[%c$n] : $T",
         "%$te = llvm.getelementptr $a[$n] : ($T) -> $T, i32 %$t = llvm.load %$te : $T -> i32"},
        {"memref.store %word, $a[%c$n] : $T",
         "%$te = llvm.getelementptr $a[$n] : ($T) -> $T, i32 llvm.store %word, %$te : i32, $T"},
        {"%$t = memref.subview $a[0] [4] [1] : $T to memref<4xi32, strided<[1]>>\n"
         "$r = memref.cast %$t : memref<4xi32, strided<[1]>> to $T",
         "$r = llvm.getelementptr $a[0] : ($T) -> $T, i32"},
        {"$r = func.call @f$n($a, $b, %$tc, %f0, %n, %x) : ($T, $T, i1, i1, $I, f32) -> $T",
         "$r = llvm.call @f$n($a, $b, %$tc, %f0, %n, %x) : ($T, $T, i1, i1, $I, f32) -> $T"},
        {"$r = arith.select %$tc, $a, $b : $T", "$r = llvm.select %$tc, $a, $b : i1, $T"},
        {"$r = scf.if %$tc -> $T {", "llvm.cond_br %$tc, ^$ty, ^$tn\n^$ty:"},
        {"$r = scf.for %$ti = %c0 to $u step %c1 iter_args($R = $a) -> $T {",
         "llvm.br ^$th(%c0, $a : i64, $T)\n^$th(%$ti: i64, $R: $T):\n"
         "%$tg = llvm.icmp \"slt\" %$ti, $u : i64\nllvm.cond_br %$tg, ^$tb, ^$te($R : $T)\n^$tb:"},
        {"memref.store $a, %slot[] : memref<$T>", "llvm.store $a, %slot : $T, $T"},
        {"$r = memref.load %slot[] : memref<$T>", "$r = llvm.load %slot : $T -> $T"},
        {"memref.store %$tc, %flag[] : memref<i1>", "llvm.store %$tc, %flag : i1, $T"}};
    if (std::set{Kind::call, Kind::select, Kind::branch, Kind::setFlag}.contains(each.kind))
      addCondition(each);
    each.line = lines;
    add(spellings[static_cast<int>(each.kind)], each);
    if (each.kind == Kind::branch) {
      addBlock(each.blocks[0], {"scf.yield $a : $T\n} else {", "llvm.br ^$te($a : $T)\n^$tn:"},
               each);
      addBlock(each.blocks[1], {"scf.yield $a : $T\n}", "llvm.br ^$te($a : $T)\n^$te($r: $T):"},
               each);
    } else if (each.kind == Kind::loop) {
      const std::string outer = std::exchange(index, "%t" + std::to_string(each.result) + "i");
      addBlock(each.blocks[0],
               {"scf.yield $a : $T\n}", "%$tj = llvm.add %$ti, %c1 : i64\n"
                                        "llvm.br ^$th(%$tj, $a : i64, $T)\n^$te($r: $T):"},
               each);
      index = outer;
    }
  }

  bool asLlvm;
  std::string index;
  int lines = 0;
};

} // namespace

RandomProgram::RandomProgram(std::mt19937 &random, Shape shape) {
  for (Generator generator{random, shape}; generator.callees < 3; ++generator.callees)
    functions.push_back(generator.block({0, 1}, 0, false));
}

std::string RandomProgram::print(bool asLlvm) {
  Printer printer(asLlvm);
  for (std::size_t number = 0; number < functions.size(); ++number)
    printer.addFunction(functions[number], number, number + 1 == functions.size());
  return printer.text;
}

} // namespace irlens::test
