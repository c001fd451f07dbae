#include "server/ir/PlainLocations.h"
#include "tests/support/Test.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/AsmParser/AsmParserState.h"
#include "mlir/IR/Block.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

#include <random>

using namespace irlens::test;

namespace {

const std::string earlier = "#loc1 = loc(\"a.c\":1:2)\n#loc2 = loc(unknown)\n#scope = \"s\"\n";

/// What MLIR's parser makes of an alias in `text`; null if it rejects the text.
mlir::Attribute parsed(mlir::MLIRContext &context, const std::string &text, std::string_view name) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text), {});
  mlir::Block block;
  mlir::AsmParserState state;
  if (failed(mlir::parseAsmSourceFile(sources, &block, mlir::ParserConfig(&context), &state)))
    return {};
  const auto *found = state.getAttributeAliasDef(name.substr(1));
  return found ? found->value : nullptr;
}

} // namespace

TEST_CASE("a location that is read plainly is the one that MLIR's parser gives") {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  const mlir::ScopedDiagnosticHandler quiet(&context, [](mlir::Diagnostic &) {});
  const auto readsPlainly = [&](const std::string &definition) {
    const mlir::Attribute plain = irlens::ir::readPlainLocation(
        context, definition, [&](std::string_view name) { return parsed(context, earlier, name); });
    const std::size_t start = definition.find('#');
    CAPTURE(definition);
    if (plain)
      REQUIRE((plain ==
               parsed(context, earlier + definition,
                      definition.substr(start, definition.find_first_of(" =\n", start) - start))));
    return static_cast<bool>(plain);
  };

  const std::vector<std::string> forms{
      R"(#loc3 = loc("/a b/c.c":12:34))", "#loc3 = loc(fused<#scope>[#loc1])",
      "#loc3 = loc(fused<#scope>[#loc2])", "#loc3 = loc(callsite(#loc1 at #loc2))",
      R"(#loc3 = loc("x"(#loc1)))"};
  const std::vector<std::string> typos{"",  " ", "\n", "\"", "\\",    "0",      "99999999999", "x",
                                       ".", ":", ")",  "<",  "#loc2", "#scope", "// ",         "é"};
  std::mt19937 random(seed());
  for (const std::string &form : forms) {
    CHECK(readsPlainly(form));
    for (int round = 0; round < scaled(400); ++round)
      readsPlainly(std::string(form).replace(random() % form.size(), random() % 3,
                                             typos[random() % typos.size()]));
  }
  CHECK_FALSE(readsPlainly(R"(#loc1 = loc("again.c":1:2))"));
}
