#include "tests/editor/Requests.h"

using namespace irlens::test;

namespace {

std::string imported(const std::string &source, const std::string &language) {
  const std::string llvmIr =
      outputOf({llvmTool("clang"), "-O2", "-x", language, "-S", "-emit-llvm", "-o-", "-"},
               {.input = source});
  return outputOf({llvmTool("mlir-translate"), "--import-llvm"}, {.input = llvmIr});
}

Json firstAccess(const Opened &file) {
  return file.client.query("irlens/nextAccess", file.uri).at("accesses").at(0);
}

} // namespace

TEST_CASE("a function that sets only errno can touch it next") {
  // MLIR 21's importer drops `errnomem`, so its IR says that the function touches no memory.
  if (mlirVersion() == 21)
    return;
  const Opened file(imported(R"(#include <errno.h>
#include <math.h>
int f(double x, double *r) { errno = 0; *r = log(x); return errno; }
)",
                             "c"));
  const Json access = firstAccess(file);
  REQUIRE(access["effect"] == "write");
  REQUIRE(access["unknown"].is_object());
  CHECK(contains(textAt(file.text, access["unknown"]["range"]), "@log("));
}

TEST_CASE("a store is seen by whoever catches what a function without effects throws") {
  const std::string pure = imported("int pure(int) __attribute__((const));"
                                    "int f(int v) { return pure(v); }",
                                    "c");
  const std::size_t start = pure.find("#llvm.memory_effects");
  const std::string effects = pure.substr(start, pure.find('>', start) + 1 - start);
  for (const bool unwinds : {true, false}) {
    const Opened file("llvm.func @pure() attributes {memory_effects = " + effects +
                      (unwinds ? "}" : ", no_unwind}") + R"(
llvm.func @f(%p: !llvm.ptr, %v: i8) {
  llvm.store %v, %p : i8, !llvm.ptr
  llvm.call @pure() : () -> ()
  llvm.store %v, %p : i8, !llvm.ptr
  llvm.return
})");
    CHECK(firstAccess(file)["deadStore"] == !unwinds);
  }
}
