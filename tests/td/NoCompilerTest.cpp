/// What the text alone gives of a dialect that nothing loads.

#include "tests/support/Files.h"
#include "tests/support/LspClient.h"
#include "tests/support/Marked.h"
#include "tests/support/Test.h"

using namespace irlens::test;

namespace {

std::string hoverAt(const std::string &text) {
  const Marked marked(text);
  LspClient &client = sharedClient();
  const std::string uri = client.open(marked.text);
  client.diagnostics(uri);
  // A hover does not wait long for the analyser.
  client.query("irlens/findings", uri);
  const Json hover = client.at("textDocument/hover", uri, marked.point());
  client.close(uri);
  return hover["contents"]["value"];
}

std::string warningFor(LspClient &client, const std::string &op) {
  return client.diagnostics(client.open("func.func @f() {\n  " + op + "\n}"))[0]["message"];
}

const std::string circuit = R"(module {
  firrtl.circuit "Top" {
    sv.verbatim "// see {{0}}" {symbols = [#hw.innerNameRef<@Top::‸@led>]}
    firrtl.extmodule @Pad(in clk: !firrtl.clock)
    firrtl.module private @led(in %clk: !firrtl.clock) {
      %p = firrtl.instance p sym @pad @Pad(in clk: !firrtl.clock)
    }
    firrtl.module @Top(in %clk: !firrtl.clock, in %on: !firrtl.uint<1>) {
      firrtl.when %on : !firrtl.uint<1> {
        %b = firrtl.instance b sym «@led» @led(in clk: !firrtl.clock)
      }
      %w = firrtl.wire sym @wire : !firrtl.clock
    }
  }
})";

std::vector<std::string> edgesIn(const std::string &text) {
  const Json graph = sharedClient().query("irlens/callGraph", sharedClient().open(text));
  std::vector<std::string> edges;
  for (const Json &edge : graph["edges"])
    edges.push_back(graph["nodes"][edge["from"].get<int>()]["name"].get<std::string>() + ">" +
                    graph["nodes"][edge["to"].get<int>()]["name"].get<std::string>());
  return edges;
}

} // namespace

TEST_CASE("hover gives the type and bytes of one result, where the text tells them") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"‸%r = stablehlo.tanh %x : tensor<4x8xf32> loc(unknown)",
       "`tensor<4x8xf32>`\n\nSize: 128 bytes"},
      {"%r = ‸acme.dot %x, [1] x [0] {k = 1 : i8} : (tensor<4xf32>) -> tensor<3xcomplex<f64>>",
       "Size: 48 bytes"},
      {"‸%r = acme.cast %x : tensor<4xf32> to !weights", "`!weights`\n\nSize: 2 KiB"},
      {"‸%r = stablehlo.select %x, %x, %x : tensor<i1>, tensor<f8E5M2>", "Size: 1 byte\n"},
      {"‸%r = \"tt.reduce\"(%x) ({\n  tt.end %x : i8\n}) : (tensor<4xf32>) -> f32\ntt.end",
       "Type: `f32`\n\n```"},
      {"‸%r = acme.iota : tensor<4xf32, #csr>", "#csr>`\n\n```"},
      {"‸%r = acme.iota : tensor<?x4xf32>", "Type: `tensor<?x4xf32>`\n\n```"},
      {"‸%r = acme.iota : tensor<4294967296x4294967296xf32>", "xf32>`\n\n```"},
      {"‸%r = acme.less %x, %x : tensor<4xf32>", "(16 bytes), which may be the type of an operand"},
      {"‸%r = acme.addptr %x, %x : !tt.ptr<f32>, i32", "`acme.addptr`\n\n```"},
      {"‸%r:2 = acme.split %x : (tensor<4xf32>) -> (f32, f32)", "`acme.split`\n\n```"},
      {"acme.use ‸%x", "Type: `tensor<4xf32>`\n\nSize: 16 bytes"},
  };
  for (const auto &[op, wanted] : cases) {
    const std::string shown = hoverAt(
        "#csr = #acme.sparse\n!weights = tensor<1024xbf16>\nfunc.func @f(%x: tensor<4xf32>) {\n" +
        op + "\nreturn\n}");
    CHECK_MESSAGE(contains(shown, wanted), shown);
  }
}

TEST_CASE("an inline chain reads the same whether or not its function parses") {
  const auto chainIn = [](const std::string &dialect, const std::string &location) {
    const std::string shown = hoverAt(
        "#a = loc(\"k.py\":8:15)\n" + dialect + ".func @f(%x: f32) {\n  %e = math.‸exp %x " +
        ": f32 loc(" + location + ")\n  " + dialect +
        ".return\n}\n#b = loc(\"g\"(#a))\n#c = loc(callsite(#b at \"k.py\":2:1))\n");
    const std::size_t start = shown.find("Its location");
    REQUIRE_MESSAGE(start != std::string::npos, shown);
    return shown.substr(start, shown.find('\n', start) - start);
  };
  for (const char *location : {R"(callsite("k.py":8:15 at "k.py":25:46))", "#c", "fused[#a, #c]"})
    CHECK(chainIn("acme", location) == chainIn("func", location));
}

TEST_CASE("instances are edges between modules") {
  CHECK(edgesIn(Marked(circuit).text) == std::vector<std::string>{"led>Pad", "Top>led"});
  CHECK(edgesIn(R"(hw.module.extern @Ram(in %a: i1)
hw.module @Leaf<n: i32>(in %a: i1) {
  hw.instance "r" @Ram(a: %a: i1) -> ()
}
hw.module @Top(in %a: i1) {
  hw.instance "l" sym @l @Leaf<n: i32 = 1>(a: %a: i1) -> ()
})") == std::vector<std::string>{"Leaf>Ram", "Top>Leaf"});
}

TEST_CASE("an inner symbol is found and renamed, apart from a module of its name") {
  const Marked marked(circuit);
  LspClient &client = sharedClient();
  const std::string uri = client.open(marked.text);
  CHECK(client.at("textDocument/definition", uri, marked.point())[0]["range"] ==
        Json(marked.range()));
  const auto rename = [&](Position at, const char *name) {
    return client.at("textDocument/rename", uri, at, {{"newName", name}})["changes"][uri];
  };
  const Json edits = rename(marked.point(), "lamp");
  REQUIRE(edits.size() == 2);
  CHECK(edits[1]["range"] == Json(marked.range()));
  CHECK(rename(rangeOf(marked.text, "@Top(").start, "Chip").size() == 2);
  CHECK_THROWS(rename(marked.point(), "wire"));
}

TEST_CASE("the warning says what to do in the terms of what is in use") {
  CHECK(contains(warningFor(sharedClient(), "acme.go"), "your editor start irlens with --python"));
  LspClient vscode({.initializationOptions = {{"editor", "vscode"}}});
  const std::string warning = warningFor(vscode, "acme.go");
  CHECK(contains(warning, "irlens.server.python"));
  CHECK_FALSE(contains(warning, "--"));
}

TEST_CASE("the warning suggests a near spelling, and no far one") {
  CHECK(contains(warningFor(sharedClient(), "llxvm.return"), "did you mean 'llvm'?"));
  CHECK(contains(warningFor(sharedClient(), "sfc.yield"), "did you mean 'scf'?"));
  CHECK_FALSE(contains(warningFor(sharedClient(), "npu.barrier"), "did you mean"));
}

TEST_CASE("check lists the chains of locations only when asked") {
  for (const std::string dialect : {"func", "tt"}) {
    const Launch launch{.input = dialect + ".func @f(%x: f32) -> f32 {\n  %e = math.exp %x : f32 " +
                                 "loc(callsite(\"k.py\":8:15 at \"k.py\":25:46))\n  " + dialect +
                                 ".return %e : f32\n}\n"};
    const std::string plain = runIrlens({"check", "-"}, launch).out;
    CHECK_FALSE(contains(plain, "inlining.location"));
    CHECK(contains(plain, "For details"));
    CHECK(contains(runIrlens({"check", "--only", "inlining", "-"}, launch).out, "k.py:25:46"));
  }
}

TEST_CASE("check finds Triton's files in a folder") {
  const TempFolder folder;
  for (const char *name : {"k.ttir", "k.ttgir", "k.ptx"})
    folder.write(name, "acme.func @k() {\n  acme.return\n}\n");
  const std::string report = runIrlens({"check", folder.path()}).out;
  CHECK(contains(report, "in 2 files"));
  CHECK(contains(report, "; pass --python for"));
}
