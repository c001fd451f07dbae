#include "tests/editor/Requests.h"

using namespace irlens::test;

namespace {

Json resultOf(const Opened &file) {
  return file.client.query("irlens/findings", file.uri, {{"kinds", {"bufferization"}}});
}

std::vector<std::string> messagesOf(const Opened &file, std::string_view code) {
  const Json result = resultOf(file);
  CHECK_MESSAGE(result["undecided"].empty(), result["undecided"]);
  std::vector<std::string> messages;
  for (const Json &finding : result["findings"])
    if (finding["code"] == code)
      messages.push_back(finding["message"]);
  return messages;
}

std::string copyCase() {
  return readFile(sourceFolder() / "tests/bufferization/cases/memory_copy.mlir");
}

using Messages = std::vector<std::string>;

} // namespace

TEST_CASE("a copy is traced to the read that conflicts") {
  const Opened file(copyCase());
  CHECK(messagesOf(file, "copy") ==
        Messages{"tensor.insert copies %grid (128 bytes), because it is written here and read "
                 "later by tensor.extract on line 4."});
  CHECK(textAt(file.text, resultOf(file)["findings"][0]["links"][0]["range"]).starts_with("%old"));
  CHECK(contains(file.at("hover", rangeOf(file.text, "tensor.insert").start).dump(), "copies"));

  const Json all{{"range", Range{{0, 0}, {99, 0}}}};
  CHECK(!contains(file.ask("inlayHint", all).dump(), "copies"));
  LspClient client({.initializationOptions = {{"hints", {{"bufferization", true}}}}});
  CHECK(contains(Opened(copyCase(), {}, client).ask("inlayHint", all).dump(), "copies %grid"));
}

TEST_CASE("of many reads that conflict, the first is named") {
  std::string text = "func.func @f(%t: tensor<8xf32>, %v: f32, %i: index) {\n"
                     "%before = tensor.extract %t[%i] : tensor<8xf32>\n"
                     "%u = tensor.insert %v into %t[%i] : tensor<8xf32>\n";
  for (int index = 0; index < 50; ++index)
    text += "%r" + std::to_string(index) + " = tensor.extract %t[%i] : tensor<8xf32>\n";
  CHECK(messagesOf(Opened(text + "return\n}"), "copy").at(0).ends_with(" on line 4."));
}

TEST_CASE("each cause of a new buffer is named") {
  const Opened file(R"(func.func @f(%t: tensor<8xf32>, %v: f32, %i: index) -> (tensor<4xf32>, f32) {
  %slice = tensor.extract_slice %t[0] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %w = tensor.insert %v into %slice[%i] : tensor<4xf32>
  %r = tensor.extract %t[%i] : tensor<8xf32>
  %ones = arith.constant dense<1.0> : tensor<512xf32>
  %d = tensor.insert %v into %ones[%i] : tensor<512xf32>
  %e = tensor.empty(%i) : tensor<?xf32>
  scf.forall (%j) in (4) {
    %g = linalg.fill ins(%v : f32) outs(%e : tensor<?xf32>) -> tensor<?xf32>
    %x = tensor.extract %g[%i] : tensor<?xf32>
  }
  return %w, %r : tensor<4xf32>, f32
})");
  CHECK(messagesOf(file, "copy") ==
        Messages{"tensor.extract_slice copies a part of %t (16 bytes), because it is written by "
                 "tensor.insert on line 3 and read later by tensor.extract on line 4.",
                 "tensor.insert copies %ones (2 KiB), because it is not writable: it is a "
                 "constant."});
  CHECK(contains(messagesOf(file, "allocation").back(), "the threads of scf.forall"));
  CHECK(messagesOf(file, "inPlace") == Messages{"tensor.insert writes %slice in place."});
}

TEST_CASE("an edit to a callee changes its callers' copies") {
  const Opened file(R"(func.func @outer(%t: tensor<8xf32>, %v: f32, %i: index) -> f32 {
  %u = call @middle(%t, %v, %i) : (tensor<8xf32>, f32, index) -> tensor<8xf32>
  %r = tensor.extract %t[%i] : tensor<8xf32>
  return %r : f32
}
func.func @middle(%t: tensor<8xf32>, %v: f32, %i: index) -> tensor<8xf32> {
  %u = call @inner(%t, %v, %i) : (tensor<8xf32>, f32, index) -> tensor<8xf32>
  return %u : tensor<8xf32>
}
func.func @inner(%t: tensor<8xf32>, %v: f32, %i: index) -> tensor<8xf32> {
  %e = tensor.empty() : tensor<8xf32>
  %u = tensor.insert %v into «%t»[%i] : tensor<8xf32>
  return %u : tensor<8xf32>
})");
  CHECK(messagesOf(file, "copy").size() == 1);
  file.client.change(file.uri, file.range(), "%e");
  CHECK(messagesOf(file, "copy").empty());
  file.client.change(file.uri, file.range(), "%?");
  CHECK(resultOf(file)["undecided"].size() == 3);
}

TEST_CASE("IR that is not meant for bufferization draws nothing") {
  const Opened file(R"(func.func @main(%t: tensor<8xf32>) -> tensor<8xf32> {
  %c = arith.constant dense<1.0> : tensor<8xf32>
  %u = call @body(%c) : (tensor<8xf32>) -> tensor<8xf32>
  return %u : tensor<8xf32>
}
func.func @body(%t: tensor<8xf32>) -> tensor<8xf32> {
  %u = "stablehlo.negate"(%t) : (tensor<8xf32>) -> tensor<8xf32>
  return %u : tensor<8xf32>
})");
  CHECK(resultOf(file)["findings"] == Json::array());
  CHECK(resultOf(file)["undecided"] == Json::array());
}

TEST_CASE("what stops bufferization is named, and the options of check lift it") {
  const std::string text = R"(func.func @f(%t: tensor<8xf32>, %v: f32, %i: index) -> tensor<8xf32> {
  %u = tensor.insert %v into %t[%i] : tensor<8xf32>
  %w = arith.addf %u, %t : tensor<8xf32>
  return %w : tensor<8xf32>
}
func.func @g(%t: tensor<8xf32>, %other: tensor<8xf32>, %i: index) -> tensor<8xf32> {
  %r = scf.for %j = %i to %i step %i iter_args(%a = %t) -> tensor<8xf32> {
    scf.yield %other : tensor<8xf32>
  }
  return %r : tensor<8xf32>
})";
  const Opened file(text);
  const Messages messages = messagesOf(file, "notBufferizable");
  REQUIRE(messages.size() == 2);
  CHECK(contains(messages[0], "arith.addf"));
  CHECK(contains(messages[1], "not equivalent"));
  CHECK(contains(file.at("hover", rangeOf(text, "tensor.insert").start).dump(), "not bufferize"));

  const std::string out = runIrlens({"check", "--bufferize-allow-unknown-ops", "--format", "sarif",
                                     "--bufferize-allow-return-allocs-from-loops", "-"},
                                    {.input = text})
                              .out;
  CHECK(contains(out, "bufferization.copy"));
  CHECK(contains(out, "tensor.insert copies %t"));
  CHECK(contains(out, "scf.yield copies %other"));
  CHECK(contains(
      runIrlens({"check", "--bufferize-no-function-boundaries", "-"}, {.input = copyCase()}).out,
      "function boundaries are not bufferized"));
}

TEST_CASE("a function on which MLIR's analysis is cubic is left undecided") {
  std::string text = "func.func @f(%t0: tensor<8xf32>, %v: f32, %i: index) {\n";
  for (int index = 0; index < 2000; ++index)
    text += "%t" + std::to_string(index + 1) + " = tensor.insert %v into %t" +
            std::to_string(index) + "[%i] : tensor<8xf32>\n";
  const Json result = resultOf(Opened(text + "return\n}"));
  CHECK(result["findings"].empty());
  CHECK(each<std::string>(result["undecided"], "code") == Messages{"overBudget"});
}

TEST_CASE("an argument that every op only reads costs no more than another") {
  std::string text = "func.func @f(%t: tensor<8xf32>, %i: index) {\n";
  for (int index = 0; index < 3000; ++index)
    text += "%v" + std::to_string(index) + " = tensor.extract %t[%i] : tensor<8xf32>\n";
  CHECK(resultOf(Opened(text + "return\n}"))["undecided"].empty());
}
