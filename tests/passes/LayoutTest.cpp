#include "passes/common/Layout.h"
#include "tests/support/Test.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Target/LLVMIR/TypeToLLVM.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/DerivedTypes.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/Error.h"

#include <random>

namespace irlens::test {
namespace {

using passes::Bytes;

std::string randomType(std::mt19937 &random, int depth) {
  constexpr std::array scalars = {"i1",   "i8",  "i16", "i24", "i32", "i40",  "i64",      "i128",
                                  "i200", "f16", "f32", "f64", "f80", "f128", "!llvm.ptr"};
  const std::string count = std::to_string(1 + random() % 9);
  const unsigned choice = random() % (depth == 0 ? 5 : 10);
  if (choice < 4)
    return scalars[random() % scalars.size()];
  if (choice == 4)
    return "vector<" + count + "x" + std::array{"i8", "i16", "f32", "i64"}[random() % 4] + ">";
  if (choice == 5)
    return "!llvm.array<" + count + " x " + randomType(random, depth - 1) + ">";
  std::string fields = randomType(random, depth - 1);
  for (unsigned more = random() % 5; more > 0; --more)
    fields += ", " + randomType(random, depth - 1);
  return (choice == 6 ? "!llvm.struct<packed (" : "!llvm.struct<(") + fields + ")>";
}

struct Module {
  explicit Module(const std::string &text) {
    context.loadDialect<mlir::LLVM::LLVMDialect, mlir::DLTIDialect>();
    op = mlir::parseSourceString<mlir::ModuleOp>(text, &context);
    REQUIRE(op);
    layout.emplace(*op);
  }

  mlir::Type type(const std::string &text) { return mlir::parseType(text, &context); }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  mlir::OwningOpRef<mlir::ModuleOp> op;
  std::optional<passes::Layout> layout;
};

/// The answers for random types must contain LLVM's own, and with `isExact` must be just those.
void compareWithLlvm(const std::string &moduleText, const std::string &target, bool isExact) {
  INFO(moduleText);
  Module module(moduleText);
  llvm::LLVMContext context;
  const llvm::DataLayout truth = llvm::cantFail(llvm::DataLayout::parse(target));
  mlir::LLVM::TypeToLLVMIRTranslator translator(context);
  std::mt19937 random(seed());
  for (int round = 0; round < scaled(200); ++round) {
    const std::string spelling = randomType(random, 3);
    INFO(spelling);
    const auto check = [&](const std::optional<Bytes> &ours, std::uint64_t theirs) {
      REQUIRE(ours);
      REQUIRE(ours->least <= theirs);
      REQUIRE(theirs <= ours->most);
      REQUIRE((ours->exact() || !isExact));
    };
    const mlir::Type type = module.type(spelling);
    llvm::Type *translated = translator.translateType(type);
    check(module.layout->strideOf(type), truth.getTypeAllocSize(translated));
    check(module.layout->accessOf(type), truth.getTypeStoreSize(translated));
    if (auto *record = llvm::dyn_cast<llvm::StructType>(translated))
      for (unsigned field = 0; field < record->getNumElements(); ++field)
        check(module.layout->offsetOf(type, field),
              truth.getStructLayout(record)->getElementOffset(field));
  }
}

} // namespace

TEST_CASE("sizes and offsets are LLVM's on each target, however the module names it") {
  for (const std::string target :
       {"x86_64-linux-gnu", "i686-linux-gnu", "aarch64-linux-gnu", "armv7-linux-gnueabihf", "avr",
        "msp430", "s390x-linux-gnu", "powerpc64le-linux-gnu", "riscv32", "wasm32", "nvptx64"}) {
    const std::string llvmIr = outputOf(
        {llvmTool("clang"), "-w", "--target=" + target, "-xc", "-S", "-emit-llvm", "-o-", "-"});
    const std::size_t start = llvmIr.find('"', llvmIr.find("target datalayout")) + 1;
    const std::string spelling = llvmIr.substr(start, llvmIr.find('"', start) - start);
    compareWithLlvm("module attributes {llvm.data_layout = \"" + spelling + "\"} {}", spelling,
                    true);
    compareWithLlvm("module {}", spelling, false);
    // MLIR 20 imports no target triple.
    compareWithLlvm(outputOf({llvmTool("mlir-translate"), "--import-llvm"}, {.input = llvmIr}),
                    spelling, mlirVersion() >= 21 && target.starts_with("x86_64"));
  }
}

TEST_CASE("without a layout, only what every target agrees on is exact") {
  Module module("module {}");
  const auto exactly = [&](const char *type) {
    return module.layout->strideOf(module.type(type))->exact().value_or(0);
  };
  CHECK(exactly("!llvm.array<3 x i64>") == 24);
  CHECK(exactly("!llvm.struct<packed (i8, i32)>") == 5);
  CHECK(exactly("!llvm.struct<(i32, i64)>") == 0);
  CHECK(exactly("!llvm.ptr") == 0);
}

TEST_CASE("a type with no size, or with too great a one, has no answer") {
  Module module("module {}");
  for (const char *type :
       {"!llvm.struct<\"o\", opaque>", "!llvm.struct<\"ring\", (i8, struct<\"ring\">)>",
        "vector<[4]xi32>", "!llvm.array<4611686018427387904 x i64>", "index"})
    CHECK_MESSAGE(!module.layout->strideOf(module.type(type)), type);
}

} // namespace irlens::test
