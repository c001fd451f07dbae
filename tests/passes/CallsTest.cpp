// The call graph and the inliner.
#include "passes/inlining/Inliner.h"
#include "passes/inlining/Shortcut.h"
#include "passes/inlining/Simplifier.h"
#include "tests/passes/InMemoryProgram.h"

#include "mlir/IR/PatternMatch.h"

namespace irlens::test {
namespace {

using namespace passes::inlining;
using passes::callgraph::CallGraph;
using Verdict = passes::inlining::Outcome;

Node &nodeOf(InMemoryProgram &program, llvm::StringRef name) {
  return *CallGraph::of(program).nodeOf(program.symbol(name));
}

CallRecord verdictOn(InMemoryProgram &program, llvm::StringRef call, const Options &options = {}) {
  mlir::Operation *op = program.op(call);
  return Inliner(program, options).verdictOn(*CallGraph::of(program).nodeAround(op), op);
}

constexpr const char *chain = R"(func.func private @external()
func.func private @leaf() { return }
func.func private @middle() { call @leaf() : () -> () loc("toLeaf")
  return }
func.func @top() { call @middle() : () -> () loc("toMiddle")
  call @external() : () -> () loc("toExternal")
  return }
func.func private @unused() { return })";

constexpr const char *llvmCalls = R"(llvm.func @external()
llvm.func @leaf() { llvm.return }
llvm.func @top() { llvm.call @leaf() : () -> ()
  llvm.call @external() : () -> ()
  llvm.return
^unreached:
  llvm.call @leaf() : () -> ()
  llvm.return })";

std::optional<std::vector<CallRecord>> shortcutIn(InMemoryProgram &program) {
  Node &top = nodeOf(program, "top");
  return evidentVerdicts(program, {}, top, top.calls, Estimates::required);
}

/// As a project's own dialect may, it brings a pattern for an op of the LLVM dialect.
struct MeddlingDialect : mlir::Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(MeddlingDialect)
  static llvm::StringRef getDialectNamespace() { return "meddling"; }
  explicit MeddlingDialect(mlir::MLIRContext *context)
      : Dialect(getDialectNamespace(), context, mlir::TypeID::get<MeddlingDialect>()) {}

  void getCanonicalizationPatterns(mlir::RewritePatternSet &patterns) const override {
    patterns.add(+[](mlir::LLVM::CallOp call, mlir::PatternRewriter &rewriter) {
      rewriter.eraseOp(call);
      return mlir::success();
    });
  }
};

} // namespace

TEST_CASE(
    "the call graph knows users and what is reachable, and finds a cycle that an edit makes") {
  InMemoryProgram program(chain);
  const auto graph = [&]() -> CallGraph & { return CallGraph::of(program); };
  const auto &uses = graph().users(nodeOf(program, "leaf")).uses;
  REQUIRE(uses.size() == 1);
  CHECK(uses[0].edge->site == program.op("toLeaf"));
  CHECK(graph().isReachable(nodeOf(program, "leaf")));
  CHECK(!graph().isReachable(nodeOf(program, "unused")));
  CHECK(!graph().isRecursive(graph().component(nodeOf(program, "middle"))));
  const std::uint64_t ofTop = graph().signature(nodeOf(program, "top"));
  const std::uint64_t ofMiddle = graph().signature(nodeOf(program, "middle"));

  program.replace("func.func private @leaf() { call @middle() : () -> ()\n return }");
  CHECK(graph().component(nodeOf(program, "middle")) ==
        std::vector{&nodeOf(program, "leaf"), &nodeOf(program, "middle")});
  CHECK(graph().signature(nodeOf(program, "top")) == ofTop);
  CHECK(graph().signature(nodeOf(program, "middle")) != ofMiddle);
}

TEST_CASE("the inliner gives a verdict on each call, and a fate to each function") {
  InMemoryProgram program(chain);
  CHECK(verdictOn(program, "toMiddle").outcome() == Verdict::inlined);
  CHECK(verdictOn(program, "toExternal").refusal.code == Refusal::Code::external);
  CHECK(verdictOn(program, "toMiddle", {.threshold = 0}).refusal.code == Refusal::Code::threshold);
  const auto fateOf = [&](llvm::StringRef name) {
    return Inliner(program, {}).fates(&nodeOf(program, name)).front().kind;
  };
  CHECK(fateOf("top") == CallableFate::Kind::visible);
  CHECK(fateOf("middle") == CallableFate::Kind::moved);
  CHECK(fateOf("unused") == CallableFate::Kind::erased);
}

TEST_CASE("after an edit, only the functions that took in the edited one are inlined again") {
  InMemoryProgram program(chain);
  const auto runsFor = [&](Verdict expected) {
    CHECK(verdictOn(program, "toMiddle").outcome() == Verdict::inlined);
    CHECK(verdictOn(program, "toLeaf").outcome() == expected);
    return std::exchange(program.steps["inlining"], 0);
  };
  CHECK(runsFor(Verdict::inlined) == 3);
  program.replace("func.func private @unused() { return }");
  CHECK(runsFor(Verdict::inlined) == 0);
  program.replace("func.func private @leaf() { call @external() : () -> ()\n return }");
  CHECK(runsFor(Verdict::inlined) == 3);
  program.replace("func.func private @leaf()");
  CHECK(runsFor(Verdict::kept) == 2);
}

TEST_CASE("the shortcut gives the inliner's verdicts without inlining") {
  InMemoryProgram program(llvmCalls);
  program.context().loadAllAvailableDialects();
  REQUIRE_MESSAGE(!Simplifier().hasPatternsFor(*program.symbol("top")->getDialect()),
                  "this MLIR has patterns for LLVM ops, so hints lose their shortcut");
  const std::vector<CallRecord> quick = shortcutIn(program).value_or(std::vector<CallRecord>());
  CHECK(program.steps["inlining"] == 0);
  std::vector<Verdict> outcomes;
  for (const CallRecord &call : quick) {
    outcomes.push_back(call.outcome());
    CHECK(Inliner(program, {}).verdictOn(*call.caller, call.written).outcome() == call.outcome());
  }
  CHECK(outcomes == std::vector{Verdict::inlined, Verdict::kept, Verdict::removed});
}

TEST_CASE("there is no shortcut once a dialect brings a pattern for LLVM ops") {
  InMemoryProgram program(llvmCalls);
  CHECK(shortcutIn(program));
  program.context().loadDialect<MeddlingDialect>();
  CHECK(!shortcutIn(program));
  Node &top = nodeOf(program, "top");
  CHECK(Inliner(program, {}).verdictOn(top, top.calls[0]).outcome() == Verdict::removed);
}

} // namespace irlens::test
