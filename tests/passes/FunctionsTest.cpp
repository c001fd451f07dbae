// Caches, and the analyses that answer for one function at a time.
#include "passes/alloca/Hoists.h"
#include "passes/cse/Candidates.h"
#include "passes/nextaccess/NextAccess.h"
#include "tests/passes/InMemoryProgram.h"

namespace irlens::test {
namespace {

using namespace passes;
using Names = std::vector<std::string>;

constexpr const char *emptyFunction = "func.func @other() { return }\n";

/// By the names of their ops.
template <typename Item>
std::map<std::string, Item> byName(const UnitReport<Item> &report) {
  std::map<std::string, Item> items;
  for (const Item &item : report.items)
    items.emplace(InMemoryProgram::nameOf(item.op), item);
  return items;
}

struct Accesses {
  Accesses(InMemoryProgram &program, llvm::StringRef function, NextAccessOptions options = {}) {
    const auto onDeadStore = [&](const DeadStore &store) {
      dead.push_back(InMemoryProgram::nameOf(store.op));
    };
    const auto onAccess = [&](const Access &access) {
      outlooks[InMemoryProgram::nameOf(access.op)] = access.outlook;
    };
    const auto all = [](mlir::Operation *) { return true; };
    findNextAccesses(program, program.unit(function), {options, all, onDeadStore, onAccess});
  }

  Names after(const std::string &name) const {
    Names names;
    for (const NextOp &next : outlooks.at(name).next)
      names.push_back(InMemoryProgram::nameOf(next.op));
    return names;
  }

  std::map<std::string, Outlook> outlooks;
  Names dead;
};

} // namespace

TEST_CASE("a cached result is made again only when what it depends on has changed") {
  InMemoryProgram program(emptyFunction);
  int made = 0;
  const auto count = [&](int &result) { result = ++made; };
  Cached<int> ofOwner;
  Cached<int> ofInputs;
  Cached<int> ofProgram;
  const auto ask = [&](std::uint64_t key) {
    return std::vector{ofOwner.get(DependsOn::owner(), count),
                       ofInputs.get(DependsOn::inputs(key), count),
                       ofProgram.get(DependsOn::program(program, key), count)};
  };
  CHECK(ask(0) == std::vector{1, 2, 3});
  CHECK(ask(0) == std::vector{1, 2, 3});
  program.replace(emptyFunction);
  CHECK(ask(0) == std::vector{1, 2, 4});
  CHECK(ask(7) == std::vector{1, 5, 6});
}

TEST_CASE("caches hold one result of each type, and never give a stale one") {
  InMemoryProgram program(emptyFunction);
  Caches caches;
  CHECK(caches.find<int>(DependsOn::owner()) == nullptr);
  caches.set(DependsOn::program(program), 5);
  caches.get<Names>(DependsOn::owner()).emplace_back("kept");
  CHECK(caches.get<int>(DependsOn::program(program)) == 5);
  CHECK(caches.find<int>(DependsOn::owner()) == nullptr);
  program.replace(emptyFunction);
  CHECK(caches.find<int>(DependsOn::program(program)) == nullptr);
  CHECK(caches.get<int>(DependsOn::program(program)) == 0);
  CHECK(caches.get<Names>(DependsOn::owner()) == Names{"kept"});
}

TEST_CASE("costly inputs are checked once after each edit") {
  InMemoryProgram program(emptyFunction);
  CheckedInputs inputs;
  int checks = 0;
  const auto recheck = [&](std::uint64_t key, bool restHolds) {
    return inputs.recheck(program, DependsOn::inputs(key), [&] {
      ++checks;
      return restHolds;
    });
  };
  CHECK(!recheck(1, true));
  inputs.record(program, DependsOn::inputs(1));
  CHECK(inputs.areCurrent(program));
  program.replace(emptyFunction);
  CHECK(!recheck(2, true));
  CHECK(checks == 0);
  CHECK(!recheck(1, false));
  CHECK(!inputs.areCurrent(program));
  CHECK(!inputs.wereCheckedSince(program.revision()));
  CHECK(recheck(1, true));
  CHECK(recheck(1, true));
  CHECK(inputs.wereCheckedSince(program.revision()));
  CHECK(checks == 2);
}

TEST_CASE("a unit's report outlives edits elsewhere, unless it read other units") {
  for (const bool readsOthers : {false, true}) {
    InMemoryProgram program(emptyFunction + std::string("func.func @f() { return }"));
    const auto ask = [&] {
      cachedReport<int>(program, program.unit("f"), "counting", [&](bool &readOtherUnits) {
        readOtherUnits = readsOthers;
        return std::vector<int>();
      });
      return program.steps["counting"];
    };
    CHECK(ask() == 1);
    CHECK(ask() == 1);
    program.replace(emptyFunction);
    CHECK(ask() == (readsOthers ? 2 : 1));
  }
}

TEST_CASE("CSE candidates are duplicates, dead ops, and reads that a write keeps apart") {
  InMemoryProgram program(
      R"(func.func @f(%a: i32, %b: i32, %m: memref<i32>) -> (i32, i32, i32, i32) {
  %local = memref.alloca() : memref<i32>
  %0 = arith.addi %a, %b : i32 loc("sum")
  %1 = arith.addi %a, %b : i32 loc("again")
  %2 = arith.muli %a, %b : i32 loc("unused")
  %3 = memref.load %m[] : memref<i32> loc("read")
  memref.store %a, %local[] : memref<i32> loc("write")
  %4 = memref.load %m[] : memref<i32> loc("reread")
  return %0, %1, %3, %4 : i32, i32, i32, i32
})");
  const auto found = byName(cseReport(program, program.unit("f"), {}));
  CHECK(found.size() == 3);
  CHECK(found.at("again").kind == CseKind::duplicate);
  CHECK(found.at("again").existing == program.op("sum"));
  CHECK(found.at("unused").kind == CseKind::dead);
  CHECK(found.at("reread").cause == CseCause::interveningWrite);
  CHECK(found.at("reread").existing == program.op("read"));
  const WriteVerdict verdict = judgeWrites(program, found.at("reread"));
  CHECK(verdict.blamed == program.op("write"));
  CHECK(verdict.harmless);
  CHECK_MESSAGE(!program.op("again")->use_empty(), "CSE runs on a copy");
}

TEST_CASE("the next access is found in a callee, and follows an edit to that") {
  InMemoryProgram program(R"(func.func private @use(%m: memref<i32>, %v: i32) -> i32 {
  %0 = memref.load %m[] : memref<i32> loc("read")
  return %0 : i32
}
func.func @f(%v: i32) -> i32 {
  %m = memref.alloca() : memref<i32>
  memref.store %v, %m[] : memref<i32> loc("first")
  memref.store %v, %m[] : memref<i32> loc("second")
  %0 = call @use(%m, %v) : (memref<i32>, i32) -> i32
  return %0 : i32
})");
  const Accesses before(program, "f");
  CHECK(before.after("first") == Names{"second"});
  CHECK(before.after("second") == Names{"read"});
  CHECK(!before.outlooks.at("second").unknown);
  CHECK(before.dead == Names{"first"});
  CHECK(Accesses(program, "f", {.interprocedural = false}).outlooks.at("second").unknown);

  program.replace("func.func private @use(%m: memref<i32>, %v: i32) -> i32 { return %v : i32 }");
  const Accesses edited(program, "f");
  CHECK(edited.after("second").empty());
  CHECK(edited.dead == Names{"first", "second"});
  CHECK_MESSAGE(program.steps["tracing memory"] == 3, "@f is traced once, and @use twice");
}

TEST_CASE("an alloca leaves its loop unless its size varies") {
  InMemoryProgram program(R"(func.func @f(%n: index) {
  %top = memref.alloca() : memref<i32> loc("top")
  scf.for %i = %n to %n step %n {
    %fixed = memref.alloca() : memref<4xi32> loc("fixed")
    %sized = memref.alloca(%i) : memref<?xi32> loc("sized")
  } loc("loop")
  return
})");
  const auto found = byName(allocaReport(program, program.unit("f")));
  CHECK(found.at("top").verdict == AllocaVerdict::inPlace);
  CHECK(found.at("fixed").verdict == AllocaVerdict::hoistable);
  CHECK(found.at("fixed").loop == program.op("loop"));
  CHECK(found.at("fixed").bytes == 16);
  CHECK(found.at("sized").verdict == AllocaVerdict::stays);
  CHECK(found.at("sized").obstacle == AllocaObstacle::dynamicSize);
}

} // namespace irlens::test
