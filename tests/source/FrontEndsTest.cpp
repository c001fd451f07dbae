/// What is particular to the IR of one language.
#include "tests/source/Compiled.h"

#include <regex>

using namespace irlens::test;

TEST_CASE("columns count from 1, whichever way the compiler counts") {
  const auto columnIn = [](const std::string &head, const std::string &location) {
    const Project project;
    project.write("a.mlir", head + "\nfunc.func @f(%x: i8) {\n  %0 = arith.addi %x, %x : i8 loc(" +
                                location + ")\n  return\n}\n");
    return project.json({"check", "--only", "cse", "a.mlir"})["files"][0]["findings"].at(
        0)["source"]["column"];
  };
  const std::string jax = "module attributes {mhlo.num_replicas = 1} {}";
  const std::string triton = "module attributes {\"ttg.num-warps\" = 4} {} ";
  CHECK(columnIn("", R"("m.py":2:4)") == 4);
  CHECK(columnIn("", R"("m.py":2:4 to :9)") == 5);
  CHECK(columnIn(jax, R"("m.py":2:4)") == 5);
  CHECK(columnIn(jax, R"("m.c":2:4 to :9)") == 4);
  CHECK(columnIn(triton + R"(loc("k.py":1:0))", R"("k.py":2:4)") == 5);
  CHECK(columnIn(triton + R"(loc("k.py":1:1))", R"("k.py":2:4)") == 4);
}

TEST_CASE("what rustc stores only for a debugger is no dead store") {
  const std::string rust = R"(define i8 @f(i8 %x) !dbg !3 {
  %x.dbg.spill = alloca [2 x i8]
  %acc = alloca i8
  %part = getelementptr i8, ptr %x.dbg.spill, i64 1
  store i8 %x, ptr %part, !dbg !DILocation(line: 1, scope: !3)
    #dbg_declare(ptr %x.dbg.spill, !4, !DIExpression(), !6)
    #dbg_declare(ptr %acc, !5, !DIExpression(), !6)
  store i8 1, ptr %acc, !dbg !6
  store i8 %x, ptr %acc
  %r = load i8, ptr %acc
  ret i8 %r
}
!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "a.rs", directory: "/src")
!3 = distinct !DISubprogram(name: "f", file: !2, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocalVariable(name: "x", scope: !3)
!5 = !DILocalVariable(name: "acc", scope: !3)
!6 = !DILocation(line: 2, scope: !3)
)";
  const auto deadLines = [](const std::string &text) {
    const Project project;
    project.write("a.ll", text);
    const Json report = project.json({"check", "a.ll"});
    std::vector<int> lines;
    for (const Json &finding : report["files"][0]["findings"])
      if (finding["code"] == "deadStore")
        lines.push_back(finding["source"]["line"]);
    return lines;
  };
  CHECK(deadLines(rust) == std::vector{2});
  CHECK(deadLines(std::regex_replace(rust, std::regex("LANG_Rust"), "LANG_C99")) ==
        std::vector{1, 2});
}
