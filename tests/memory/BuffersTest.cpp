#include "server/features/Wording.h"
#include "tests/support/LspClient.h"
#include "tests/support/Test.h"

namespace irlens::test {
namespace {

/// The last function of the text.
Json buffersOf(std::string_view text) {
  const Json result = sharedClient().query("irlens/buffers", sharedClient().open(text));
  REQUIRE_MESSAGE(result["undecided"].empty(), result["undecided"].dump());
  return result["functions"].back();
}

int lineOf(const Json &range) { return range["start"]["line"].get<int>() + 1; }

TEST_CASE("byte counts are worded in binary units") {
  CHECK(byteCount(1) == "1 byte");
  CHECK(byteCount(1023) == "1023 bytes");
  CHECK(byteCount(32768) == "32 KiB");
  CHECK(byteCount(3 << 19) == "1.5 MiB");
  CHECK(byteCount((1 << 20) - 1) == "1 MiB");
  CHECK(byteCount(UINT64_MAX) == "16 EiB");
}

TEST_CASE("a function has its peak, each buffer's life, and the live bytes by line") {
  const Json function = buffersOf(readFile(sourceFolder() / "docs/examples/buffers.mlir"));
  CHECK(function["name"] == "smooth");
  CHECK(function["peakBytes"] == 3 * 32768);
  CHECK(lineOf(function["peakAt"]) == 6);
  const Json &first = function["buffers"][0];
  CHECK(first["bytes"] == 32768);
  CHECK(lineOf(first["lastUse"]) == 5);
  CHECK(lineOf(first["end"]) == 8);
  CHECK(first["freedLate"] == true);
  CHECK(function["buffers"][1]["freedLate"] == false);
  std::vector<int> levels;
  for (const Json &level : function["live"])
    levels.insert(levels.end(), {level["line"].get<int>(), level["bytes"].get<int>() / 32768});
  CHECK(levels == std::vector{2, 1, 4, 2, 6, 3, 9, 2, 10, 1, 11, 0});
}

TEST_CASE("what a loop carries stays live through a test that does not use it") {
  const Json function = buffersOf(R"(func.func @f(%big: tensor<1000xi8>) -> tensor<1000xi8> {
  %r = "acme.while"(%big) ({
  ^test(%kept: tensor<1000xi8>):
    %scratch = "acme.make"() : () -> tensor<5000xi8>
    %flag = "acme.any"(%scratch) : (tensor<5000xi8>) -> i1
    "acme.return"(%flag) : (i1) -> ()
  }, {
  ^body(%carried: tensor<1000xi8>):
    "acme.return"(%carried) : (tensor<1000xi8>) -> ()
  }) : (tensor<1000xi8>) -> tensor<1000xi8>
  return %r : tensor<1000xi8>
})");
  CHECK(function["peakBytes"] == 6000);
}

TEST_CASE("spaces have their own peaks, and a dynamic size is named") {
  const Json function = buffersOf(R"(func.func @f(%n: index) {
  %s = memref.alloca() : memref<4xi64>
  %w = memref.alloc() : memref<16xi1, 3>
  %g = gpu.alloc(%n) : memref<?x2xf16>
  return
})");
  CHECK(!function.contains("peakBytes"));
  CHECK(function["knownBytes"] == 48);
  CHECK(function["unknown"][0]["message"] == "%g has %n × 4 bytes");
  std::map<std::string, int> peaks;
  for (const Json &space : function["spaces"])
    peaks[space["space"]] = space.value("peakBytes", -1);
  CHECK(peaks == std::map<std::string, int>{{"3", 16}, {"gpu", -1}, {"stack", 32}});
}

TEST_CASE("what piles up in a loop counts for each iteration") {
  const auto peakWith = [](const std::string &bound, const std::string &body) {
    return buffersOf("func.func @f(%n: index) {\naffine.for %i = 0 to " + bound + " {\n" + body +
                     "\n}\nreturn\n}")
        .value("peakBytes", -1);
  };
  const std::string heap = "%a = memref.alloc() : memref<8xi8>\n";
  const std::string stack = "%a = memref.alloca() : memref<8xi8>\n";
  CHECK(peakWith("10", heap) == 80);
  CHECK(peakWith("%n", heap) == -1);
  CHECK(peakWith("%n", heap + "memref.dealloc %a : memref<8xi8>") == 8);
  CHECK(peakWith("10", stack) == 80);
  CHECK(peakWith("%n", "memref.alloca_scope {\n" + stack + "}") == 8);
}

TEST_CASE("a size may be computed, and a free may have a condition") {
  const auto peakWith = [](const std::string &condition) {
    return buffersOf(R"(func.func @f(%m: memref<5xi8>, %maybe: i1) {
  %yes = arith.constant true
  %zero = arith.constant 0 : index
  %side = memref.dim %m, %zero : memref<5xi8>
  %n = arith.muli %side, %side : index
  %a = memref.alloc(%n) : memref<?xi8>
  bufferization.dealloc (%a : memref<?xi8>) if ()" +
                     condition + ")\n%b = memref.alloc() : memref<8xi8>\nreturn\n}")
        .value("peakBytes", -1);
  };
  CHECK(peakWith("%yes") == 25);
  CHECK(peakWith("%maybe") == 33);
}

TEST_CASE("a free on another stream may come after the next allocation") {
  const auto peakWith = [](const std::string &dependency) {
    return buffersOf(R"(func.func @f() {
  %start = gpu.wait async
  %a, %made = gpu.alloc async [%start] () : memref<100xi8>
  %freed = gpu.dealloc async [%made] %a : memref<100xi8>
  %b, %next = gpu.alloc async [)" +
                     dependency + R"(] () : memref<10xi8>
  %last = gpu.dealloc async [%next] %b : memref<10xi8>
  gpu.wait [%freed, %last]
  return
})")["peakBytes"];
  };
  CHECK(peakWith("%freed") == 100);
  CHECK(peakWith("%start") == 110);
}

TEST_CASE("a kernel's workgroup memory counts") {
  const Json function = buffersOf(R"(gpu.module @kernels {
  gpu.func @k(%a: memref<64xf32>) workgroup(%tile: memref<32xf32, 3>) kernel {
    gpu.return
  }
})");
  CHECK(function["peakBytes"] == 128);
  CHECK(function["buffers"][0]["name"] == "%tile");
}

TEST_CASE("recursion has no peak") {
  const Json function = buffersOf(R"(func.func @f() {
  %a = memref.alloca() : memref<8xi8>
  call @f() : () -> ()
  return
})");
  CHECK(!function.contains("peakBytes"));
  CHECK(function["unknown"][0]["code"] == "recursion");
}

TEST_CASE("tensors of an unregistered dialect live until their last use") {
  const Json function = buffersOf(R"("acme.func"() ({
^bb0(%x: tensor<100xi8>, %w: tensor<10xi8>):
  %a = "acme.grow"(%x) : (tensor<100xi8>) -> tensor<200xi8>
  %b = "acme.loop"() ({
    %c = "acme.mix"(%w) : (tensor<10xi8>) -> tensor<1xi8>
    %d = "acme.grow"(%c) : (tensor<1xi8>) -> tensor<100x!tt.ptr<f32>>
    "acme.yield"() : () -> ()
  }) : () -> !torch.vtensor<[2,3],f32>
  "acme.return"(%a, %b) : (tensor<200xi8>, !torch.vtensor<[2,3],f32>) -> ()
}) {sym_name = "f"} : () -> ())");
  CHECK(function["peakBytes"] == 200 + 10 + 1 + 800);
  CHECK(lineOf(function["peakAt"]) == 6);
  CHECK(function["buffers"].back()["bytes"] == 24);
}

TEST_CASE("hover gives bytes and the last use, and hints mark loops") {
  const Marked marked(R"(func.func @f(%t: tensor<64x128xf32>, %m: memref<?x4xf32>, %i: index) {
  %v = tensor.extract ‸%t[%i, %i] : tensor<64x128xf32>
  affine.for %j = 0 to 4 {
    %a = memref.alloc(%i) : memref<?x4xf32>
    memref.copy %m, %a : memref<?x4xf32> to memref<?x4xf32>
  }
  return
})");
  LspClient client;
  client.notify("workspace/didChangeConfiguration",
                {{"settings", {{"irlens", {{"hints", {{"lifetime", true}}}}}}}});
  const std::string uri = client.open(marked.text);
  const std::string hover = client.at("textDocument/hover", uri, marked.point()).dump();
  CHECK(contains(hover, "32 KiB"));
  CHECK(contains(hover, "last use is tensor.extract on line 2"));
  const std::string hints =
      client.query("textDocument/inlayHint", uri, {{"range", protocol::Range{{0, 0}, {8, 0}}}})
          .dump();
  CHECK(contains(hints, "allocates %i × 16 bytes in a loop"));
  CHECK(contains(hints, "copies %i × 16 bytes in a loop"));
}

TEST_CASE("irlens memory answers for the functions that parse, and names the others") {
  const Outcome outcome = runIrlens({"memory", "-"}, {.input = R"(func.func @broken() {
  return %x : i32
}
func.func @f() {
  %a = memref.alloca() : memref<512xi32>
  return
})"});
  CHECK(outcome.status == 1);
  CHECK(contains(outcome.out, "@f: peak 2 KiB on line 5"));
  CHECK(contains(outcome.err, "@broken was not analysed"));
}

} // namespace
} // namespace irlens::test
