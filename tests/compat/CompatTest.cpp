// What passes/compat says of the linked MLIR, against that MLIR.
#include "passes/compat/Banners.h"
#include "passes/compat/Clone.h"
#include "passes/compat/Demangle.h"
#include "passes/compat/Messages.h"
#include "passes/compat/OpNames.h"
#include "passes/compat/Version.h"
#include "server/ir/Dialects.h"
#include "tests/support/Test.h"

#include "mlir/IR/DialectRegistry.h"
#include "mlir/IR/MLIRContext.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/Regex.h"

#include <algorithm>

namespace irlens::test {
namespace {

using compat::Message;

/// Split at each `|` that is outside parentheses.
std::vector<std::string> alternativesOf(std::string_view pattern) {
  std::vector<std::string> alternatives(pattern.empty() ? 0 : 1);
  int depth = 0;
  for (const char character : pattern) {
    depth += static_cast<int>(character == '(') - static_cast<int>(character == ')');
    if (character == '|' && depth == 0)
      alternatives.emplace_back();
    else
      alternatives.back() += character;
  }
  return alternatives;
}

/// The text of each error and note of `mlir-opt` on messages.mlir, and what it prints as a tool.
std::vector<std::string> provokedMessages() {
  const std::string printed =
      runMlirOpt({"--allow-unregistered-dialect", "--split-input-file"},
                 readFile(sourceFolder() / "tests/compat/messages.mlir"))
          .err +
      runMlirOpt({"--verify-diagnostics"},
                 "// expected-error @below {{other}}\n\"acme.op\"() : () -> ()")
          .err;
  std::vector<std::string> messages;
  for (const std::string_view line : split(printed))
    for (const std::string_view level : {": error: ", ": note: "})
      if (const std::size_t at = line.find(level); at != std::string_view::npos)
        messages.emplace_back(line.substr(at + level.size()));
  messages.push_back(runMlirOpt({"--pass-pipeline=builtin.module(no-such-pass)"}, "").err);
  messages.push_back(runMlirOpt({"--pass-pipeline=builtin.module(affine-loop-tile)"}, "").err);
  messages.emplace_back(split(runMlirOpt({}, "oops").err).at(0));
  const std::string inSplit = runMlirOpt({"--split-input-file"}, "\n\n// -----\noops").err;
  messages.push_back(inSplit.substr(0, inSplit.find(":2:1: error")));
  return messages;
}

TEST_CASE("MLIR's banners have the words that irlens looks for") {
  using namespace compat::banner;
  const std::string printed = runMlirOpt({"--transform-interpreter", "--mlir-disable-threading",
                                          "--mlir-print-ir-before-all", "--mlir-print-ir-after-all",
                                          "--mlir-print-ir-module-scope"},
                                         "")
                                  .err;
  const std::string start = std::string(opening) + " " + std::string(dump);
  CHECK(contains(printed, start + std::string(before)));
  CHECK(contains(printed, start + std::string(after) + "InterpreterPass" + std::string(failed)));
  CHECK(contains(printed, "builtin.module" + std::string(operation) + ")" + std::string(closing)));
}

TEST_CASE("the oracle is of the version that is linked") {
  CHECK(compat::mlirVersion == mlirVersion());
  CHECK(contains(runMlirOpt({"--version"}, "").out,
                 "LLVM version " + std::to_string(mlirVersion()) + "."));
}

TEST_CASE("MLIR says each message that irlens matches on, in each of its wordings") {
  const std::vector<std::string> messages = provokedMessages();
  for (int index = 0; index <= static_cast<int>(Message::last); ++index) {
    const auto message = static_cast<Message>(index);
    INFO("message ", index);
    // From 22 on, only the older tool of a project says it.
    if (message == Message::withinSplit && mlirVersion() >= 22)
      continue;
    CHECK((mlirVersion() < 22 || !compat::patternOf(message).empty()));
    for (const std::string &wording : alternativesOf(compat::patternOf(message))) {
      const auto saysIt = [&](const std::string &text) {
        return llvm::Regex(wording).match(text) && compat::says(text, message);
      };
      CHECK_MESSAGE(std::ranges::any_of(messages, saysIt), wording);
    }
    CHECK(!compat::says("all is well", message));
  }

  const std::vector<std::pair<Message, std::string>> subjects = {
      {Message::unknownDialect, "acme"},       {Message::unknownCustomOp, "arith.frobnicate"},
      {Message::unknownTransformType, "acme"}, {Message::fromCustomParser, "vector.extract"},
      {Message::namesAttribute, "mapping"},    {Message::namesType, "!acme.t'"},
      {Message::passRestricted, "func.func"}};
  for (const auto &expected : subjects) {
    const auto namesIt = [&](const std::string &text) {
      return compat::subjectOf(text, expected.first) == expected.second;
    };
    CHECK_MESSAGE(std::ranges::any_of(messages, namesIt), expected.second);
  }
}

TEST_CASE("a copy keeps the properties of unregistered ops") {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  const auto outer = mlir::parseSourceString(
      R"("acme.outer"() <{a}> ({ "acme.inner"() <{b}> : () -> () }) : () -> ())", &context);
  REQUIRE(outer);
  const auto printed = [](mlir::Operation *op) {
    std::string text;
    llvm::raw_string_ostream(text) << *op;
    return text;
  };
  const mlir::OwningOpRef<mlir::Operation *> whole = compat::clone(*outer);
  CHECK(contains(printed(*whole), "<{a}>"));
  CHECK(contains(printed(*whole), "<{b}>"));
  mlir::IRMapping mapping;
  const mlir::OwningOpRef<mlir::Operation *> head = compat::cloneWithoutRegions(*outer, mapping);
  CHECK(contains(printed(*head), "<{a}>"));
}

TEST_CASE("a renamed op is gone from the version given, and its new name is there") {
  mlir::DialectRegistry registry;
  registerUpstreamDialects(registry);
  mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
  context.loadAllAvailableDialects();
  for (const compat::Renamed &op : compat::renamedOps) {
    INFO(std::string(op.old));
    const std::optional<std::string> now = compat::newNameOf(op.old);
    CHECK(context.isOperationRegistered(op.old) == !now);
    CHECK((!now || context.isOperationRegistered(*now)));
  }
  for (const compat::Moved &ops : compat::movedOps)
    for (const std::string_view name : split(ops.names, ' '))
      CHECK_MESSAGE(context.isOperationRegistered(compat::newNameOf(name).value_or("")),
                    std::string(name));
}

TEST_CASE("a callee with an unrealized cast is inlined where the version says so") {
  const Outcome inlined = runMlirOpt({"--inline"}, R"(
    func.func @callee(%a: i8) -> i16 {
      %b = builtin.unrealized_conversion_cast %a : i8 to i16
      return %b : i16
    }
    func.func @caller(%a: i8) -> i16 {
      %b = call @callee(%a) : (i8) -> i16
      return %b : i16
    })");
  REQUIRE(inlined.status == 0);
  CHECK(contains(inlined.out, "call @callee") == !compat::inlinesUnrealizedCasts);
}

TEST_CASE("every version demangles to the same name") {
  const auto briefly = [](const std::string &symbol) {
    return compat::demangleItanium(symbol, compat::NameLength::brief);
  };
  CHECK(compat::demangleItanium("_ZNKSt6vectorIiSaIiEE4sizeEv", compat::NameLength::full) ==
        "std::vector<int, std::allocator<int>>::size() const");
  CHECK(briefly("_ZNKSt6vectorIiSaIiEE4sizeEv") == "std::vector<...>::size");
  CHECK(briefly("_ZN3geo4nameB5cxx11Ev") == "geo::name");
  CHECK(briefly("_ZN3geo5ShapeIiEC2Ev") == "geo::Shape<...>::Shape");
  CHECK(briefly("_ZZ1fiENKUlvE_clEv") == "f::'lambda'()::operator()");
  CHECK(!briefly("_ZN3geo"));

  // A conversion to a function type whose text doubles at each level.
  std::string type = "Pi";
  for (const std::string_view earlier : {"_", "1_", "3_", "5_", "7_", "9_", "B_", "D_", "F_", "H_"})
    type = std::string("PFv").append(type).append("S").append(earlier).append("E");
  CHECK(!briefly("_Zcv" + type + "v"));
  CHECK(briefly("_ZcvPFvPiS_Ev") == "operator void (*)(int*, int*)");
}

} // namespace
} // namespace irlens::test
