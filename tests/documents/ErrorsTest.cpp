// Errors against those of mlir-opt, and what irlens adds to its words.
#include "tests/documents/Expectations.h"

using namespace irlens::test;

namespace {

constexpr int warningSeverity = 2;

Path casePath(const std::string &name) {
  return sourceFolder() / "tests/documents/cases" / (name + ".mlir");
}

/// A case, with each of `marks` marked after the one before. A mark has its context around it.
std::string markedCase(const std::string &name, const std::vector<std::string> &marks = {}) {
  std::string text = readFile(casePath(name));
  std::size_t at = text.find('\n');
  for (const std::string &mark : marks) {
    const std::string plain = Marked(mark).text;
    at = text.find(plain, at);
    REQUIRE(at != std::string::npos);
    text.replace(at, plain.size(), mark);
    at += mark.size();
  }
  return text;
}

/// Ops go into a function that has a value of each common type. A text that starts with a line
/// end stands alone.
std::string fileWith(const std::string &text) {
  if (text.starts_with('\n'))
    return text + '\n';
  return "func.func @f(%i: i32, %x: f32, %m: memref<8xf32>, %t: tensor<8xf32>, %k: tensor<8xi16>,\n"
         "             %v: vector<4xf32>, %p: !llvm.ptr, %a: !acme.t) {\n  " +
         text + "\n  return\n}\n";
}

std::string inSequence(const std::string &op) {
  return "\ntransform.sequence failures(propagate) {\n^bb0(%h: !transform.any_op):\n  " + op +
         "\n}";
}

std::vector<std::string> errorsOf(const std::string &text) {
  std::vector<std::string> messages;
  for (const Json &diagnostic : diagnosticsOf(text))
    if (diagnostic["severity"] == errorSeverity)
      messages.push_back(diagnostic["message"]);
  return messages;
}

/// MLIR rejects the text, and its one error has the explanation, on the line of the `‸`.
void checkExplained(const std::string &markedText, const std::string &explanation) {
  const Marked marked(fileWith(markedText));
  Json diagnostics = diagnosticsOf(marked.text);
  std::erase_if(diagnostics.get_ref<Json::array_t &>(),
                [](const Json &each) { return contains(each.dump(), "dialect 'acme'"); });
  INFO(markedText, diagnostics.dump(1));
  CHECK(mlirRejects(marked.text));
  CHECK(diagnostics.size() == 1);
  if (diagnostics.empty())
    return;
  CHECK(diagnostics[0]["severity"] == errorSeverity);
  CHECK(diagnostics[0]["range"]["start"]["line"] == marked.point().line);
  CHECK(contains(diagnostics[0]["message"].get<std::string>(), explanation));
}

/// MLIR rejects the text, and irlens only warns.
void checkExcused(const std::string &ops) {
  const Json diagnostics = diagnosticsOf(fileWith(ops));
  INFO(ops, diagnostics.dump(1));
  CHECK(mlirRejects(fileWith(ops)));
  CHECK(!isRejected(diagnostics).has_value());
}

} // namespace

TEST_CASE("each half-typed case gets one error that says what is wrong") {
  // MLIR 20 accepts it.
  if (mlirVersion() >= 21)
    checkDiagnostics(markedCase("parse_dense_of_vectors", {"«dense»"}),
                     {{"numbers cannot fill a tensor of vectors"}});
  checkDiagnostics(markedCase("parse_fill_swapped", {"«linalg.fill»"}), {{"the wrong way round"}});
  checkDiagnostics(markedCase("parse_reduce_no_operands", {"«linalg.reduce»"}),
                   {{"no ins(...) or outs(...) yet"}});
  checkDiagnostics(markedCase("parse_unary_on_ints", {"«linalg.sqrt»"}),
                   {{"linalg.sqrt needs float elements"}});
}

TEST_CASE("so do others of their kinds") {
  checkExplained(
      "%r = ‸linalg.exp\n ins(%k : tensor<8xi16>) outs(%k : tensor<8xi16>) -> tensor<8xi16>",
      "linalg.exp needs float");
  checkExplained("‸linalg.copy ins(%m : memref<8xf32>) outs(%x : f32)",
                 "destination of linalg.copy");
  checkExplained("‸linalg.fill ins(%x : f32)", "wrong number of operands");
  // MLIR 20 has no such op, and accepts these constants.
  if (mlirVersion() < 21)
    return;
  checkExplained("%r = ‸linalg.elementwise kind=#linalg.elementwise_kind<log>\n"
                 "ins(%k : tensor<8xi16>) outs(%k : tensor<8xi16>) -> tensor<8xi16>",
                 "log needs float");
  checkExplained("%r = arith.constant ‸dense<[[1.0, 2.0]]> : tensor<1xvector<2xf32>>",
                 "tensor of vectors");
  checkExplained("%r = arith.constant ‸dense<1> : tensor<1x!llvm.ptr>", "numbers can fill only");
  checkExplained("%r = arith.constant ‸dense<[1.0, ...]> : tensor<8xf32>", "were left out");
}

TEST_CASE("an undefined alias fails the check, though mlir-opt goes on") {
  const Outcome outcome = runIrlens({"check", casePath("parse_missing_encoding_alias")});
  CHECK(outcome.status == 1);
  CHECK(contains(outcome.out, "undefined symbol alias id 'never_defined'"));
  CHECK(contains(outcome.out, "0 findings"));
}

TEST_CASE("a module's block may have a label") {
  checkDiagnostics(markedCase("parse_empty_block_label"), {});
  for (const std::string label :
       {"^bb0():", "^entry ( ) :", "^bb0(\n): // none", "^bb0(%a: i8):", "^bb0()", "^bb0("})
    for (const std::string body : {"", "func.func private @f()"})
      for (const std::string &text :
           {"\"builtin.module\"() ({\n" + label + "\n" + body + "\n}) : () -> ()\n",
            "module {" + label + "\n" + body + "\n}\n"})
        CHECK_MESSAGE(isRejected(diagnosticsOf(text)) == mlirRejects(text), text);
}

TEST_CASE("an edit that gives a module arguments, results or regions is an error at once") {
  const Marked marked(
      "\"builtin.module\"() ({\n^bb0‸:\n  func.func private @f()\n}‸) : () -> (‸)\n");
  const std::array<std::string, 3> insertions{"(%a: i8)", ", {}", "i8"};
  LspClient &client = sharedClient();
  for (std::size_t index = 0; index < insertions.size(); ++index) {
    const std::string uri = client.open(marked.text);
    CHECK(client.diagnostics(uri).empty());
    client.change(uri, {marked.points[index], marked.points[index]}, insertions[index]);
    CHECK_MESSAGE(isRejected(client.diagnostics(uri)) == true, insertions[index]);
  }
}

TEST_CASE("each placeholder of the printer is explained, and other functions are analysed") {
  const std::string text =
      markedCase("parse_printer_placeholders",
                 {"«<<UNKNOWN SSA VALUE>>»", "«<<NULL VALUE>>»", "«<<NULL TYPE>>»"});
  checkDiagnostics(text, {{"dangling operand"}, {"null operand"}, {"null type"}});
  CHECK(contains(runIrlens({"check", "--only", "cse", casePath("parse_printer_placeholders")}).out,
                 "cse.duplicate"));

  checkExplained("\"a.b\"() {k = ‸<<NULL ATTRIBUTE>>} : () -> ()", "null attribute");
  checkExplained("%r = affine.apply affine_map<() -> (‸<<NULL AFFINE EXPR>>)>()", "null affine");
  checkExplained("call ‸@<<INVALID EMPTY SYMBOL>>() : () -> ()", "empty name");
  checkExplained("\"cf.br\"()[‸INVALIDBLOCK] : () -> ()", "dangling successor");
  checkExplained("\"a.b\"() (‸{...}) : () -> ()", "--mlir-print-skip-regions");
  checkExplained("\"a.b\"(%i,\n  ‸<<NULL VALUE>>) : () -> ()", "null operand");
  checkExplained("acme.use ‸<<UNKNOWN SSA VALUE>> : i8", "dangling operand");
  checkExplained("\n#a = [‸<<NULL ATTRIBUTE>>]", "null attribute");
  checkExplained("\"a.b\"() {k = \"<<NULL TYPE>>\"} : () -> ‸oops // <<NULL VALUE>>",
                 "expected non-function type");
}

TEST_CASE("a character that came with pasted text is named") {
  for (const auto &[character, name] :
       std::map<std::string, std::string>{{"\u00A0", "no-break space, U+00A0"},
                                          {"\u200B", "zero-width space, U+200B"},
                                          {"\uFEFF", "byte order mark"},
                                          {"\u202F", "narrow no-break space"},
                                          {"\x1B[0m", "colour code, U+001B"},
                                          {"\\033[1m", "colour code"},
                                          {"\f", "form feed, U+000C"},
                                          {"\u0430", "Cyrillic letter, U+0430"},
                                          {"\u201C", "curly quotation mark"},
                                          {"\U0001F600", "U+1F600"}}) {
    checkExplained("‸" + character + "%r = arith.addi %i, %i : i32", name);
    checkExplained("%r = arith.addi %i,‸" + character + "%i : i32", name);
    checkExplained("%r = arith.addi %i, %i : i32‸" + character, name);
  }
  checkExplained("%r = ‸\"arith.negf\u200B\"(%x) : (f32) -> f32", "zero-width space");
  checkExplained("%r = arith.addi %‸é, %i : i32", "U+00E9");
  checkExplained("%r = memref.alloc() : memref<4‸×4xf32>", "write the letter x");
  checkExplained("%r = arith.constant ‸\u22121 : i32", "minus sign");
  checkExplained("%r = memref.alloc() : memref‸&lt;4xf32&gt;", "HTML");
  checkExplained("\n‸```mlir\nfunc.func private @f()", "Markdown");
  checkDiagnostics("// \u00A0\nfunc.func private @\"\u00A0\"()", {});
}

TEST_CASE("an older spelling gets the new one, on its own line") {
  if (mlirVersion() >= 21)
    checkDiagnostics(markedCase("parse_older_syntax", {"«func» @twice", "«bufferization.to_tensor»",
                                                       "«bufferization.to_memref»", "ptr<«i8»>"}),
                     {{"older MLIR; write 'func.func'"},
                      {"to tensor<...>"},
                      {"older MLIR; write 'bufferization.to_buffer'"},
                      {"older MLIR; write '!llvm.ptr'"}});
  struct Spelling {
    std::string old;
    std::string now;
    /// The first version that rejects the old one.
    int since = 20;
  };
  const std::string unary = " : (tensor<8xf32>) -> tensor<8xf32>";
  const std::string binary = " : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>";
  for (const auto &[old, now, since] : std::vector<Spelling>{
           {"%r = ‸addi %i, %i : i32", "'arith.addi'"},
           {"%r = ‸std.mulf %x, %x : f32", "'arith.mulf'"},
           {"%r = ‸constant 1 : i32", "'arith.constant'"},
           {"%r = ‸alloc() : memref<f32>", "'memref.alloc'"},
           {"%r = ‸sexti %i : i32 to i64", "'arith.extsi'"},
           {"%r = ‸linalg.init_tensor [4] : tensor<4xf32>", "'tensor.empty'"},
           {"%r = ‸\"arith.maxf\"(%x, %x) : (f32, f32) -> f32", "'arith.maximumf'"},
           {"%r = ‸vector.splat %x : vector<4xf32>", "'vector.broadcast'", 22},
           {"%r = ‸vector.extract %v[0] : vector<4xf32>", "from vector<...>"},
           {"%r = ‸vector.reduction \"add\", %v : vector<4xf32> into f32", "<add>"},
           {"%r = ‸bufferization.to_buffer %t : memref<8xf32>", "to memref<...>", 21},
           {"%r = ‸tensor.expand_shape %t [[0, 1]] : tensor<8xf32> into tensor<2x4xf32>",
            "output_shape [...]"},
           {"%r = ‸llvm.load %p : !llvm.ptr", "<loaded type>"},
           {"‸llvm.store %i, %p : !llvm.ptr", "<stored type>"},
           {"%r = ‸llvm.getelementptr %p[%i] : (!llvm.ptr, i32) -> !llvm.ptr", "<element type>"},
           {"%r = llvm.mlir.undef : ‸!llvm.struct<(ptr<i8>, i32)>", "'!llvm.ptr'"},
           {"%r = llvm.mlir.undef : ‸!llvm.i64", "'i64'"},
           {"%r = llvm.mlir.undef : ‸!llvm.float", "'f32'"},
           {"%r = llvm.mlir.undef : ‸!llvm.vec<4 x f32>", "'vector<...>'", 21},
           {"%r = llvm.mlir.undef : ‸!llvm<\"i8*\">", "no quotes"},
           {"%r = arith.constant ‸opaque<\"_\", \"0xDEADBEEF\"> : tensor<8xf32>", "dense_resource"},
           {"‸linalg.fill(%x, %m) : f32, memref<8xf32>", "'linalg.fill ins("},
           {"‸scf.reduce(%x) : f32 {}", "scf.reduce(%x : "},
           {"%r = ‸\"gpu.thread_id\"() {dimension = \"y\"} : () -> index", "#gpu<dim y>"},
           {"%r = ‸tosa.mul %t, %t {shift = 0 : i8} : (tensor<8xf32>, tensor<8xf32>) -> "
            "tensor<8xf32>",
            "third operand", 21},
           {"%r = ‸tosa.negate %t : (tensor<8xf32>) -> tensor<8xf32>", "zero points", 21},
           {"%r = ‸tosa.matmul %t, %t" + binary, "zero points", 21},
           {"%r = ‸\"tosa.conv2d\"(%t, %t, %t) : (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) -> "
            "tensor<8xf32>",
            "zero points", 21},
           {"%r = ‸tosa.transpose %t, %t" + binary, "perms =", 21},
           {"%r = ‸tosa.clamp %t {min_fp = 0.0 : f32, max_fp = 6.0 : f32}" + unary, "'min_val'",
            21},
           {"%r = ‸tosa.slice %t {start = array<i64: 0>, size = array<i64: 8>}" + unary, "size as",
            21},
           {"%r = ‸tosa.tile %t {multiples = array<i64: 1>}" + unary, "multiples as", 21},
           {"\n!t = ‸type i32", "without 'type'"},
           {"\n‸module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<64> : "
            "vector<4xi32>>} {}",
            "xi64>"},
           {"\n!m = memref<8xf32, ‸offset: ?, strides: [1]>", "strided<"},
           {"\n#map = ‸(d0)[s0] -> (d0 + s0)", "affine_map<"},
           {"\n#s = ‸#sparse_tensor.encoding<{lvlTypes = [\"dense\"]}>", "'map = "},
           {inSequence("‸transform.structured.tile %h [4]"), "tile_using_for"}}) {
    if (mlirVersion() < since)
      continue;
    checkExplained(old, "from an older MLIR");
    checkExplained(old, now);
  }
}

TEST_CASE("an explained error can be announced by MLIR's words") {
  LspClient &client = sharedClient();
  const std::string text = fileWith("%r = addi %i, %i : i32");
  const std::string uri = client.open(text);
  Json error = client.diagnostics(uri).back();
  const Json actions =
      client.query("textDocument/codeAction", uri,
                   {{"range", error["range"]}, {"context", {{"diagnostics", {error}}}}});
  CHECK(contains(actions.dump(), "{{custom op 'addi' is unknown (tried 'func.addi' as well)}}"));
  CHECK(
      errorsOf(fileWith("%r = addi %i, %i : i32 // expected-error {{'addi' is unknown}}")).empty());
}

TEST_CASE("an error that no dialect could mend stands, in MLIR's words") {
  checkDiagnostics(markedCase("foreign_real_error", {"«!acme.t»", "«return»"}),
                   {{"'acme'", warningSeverity}, {"doesn't match function result type"}});
  for (const std::string &ops : std::vector<std::string>{
           "%r = arith.addi %a, %a : !acme.t",
           "%r = tensor.extract %a[] : !acme.t",
           "%r = tensor.cast %t : !acme.t to tensor<8xf32>",
           "%r = memref.alloc() : memref<4xtuple<!acme.t>>",
           "%r = \"a.b\"() : () -> complex<!acme.t>",
           "%r = \"a.b\"(%a) : (!acme.t) -> memref<4xnone>",
           "%r = arith.constant #acme.c<1> : i32",
           "%r = arith.addf %x, %x fastmath #acme.p<1> : f32",
           "call @f(%a) : (!acme.t) -> ()",
           "scf.forall (%j) in (4) {} {mapping = [1], acme.k = #acme.v}",
           "scf.execute_region { oops }\n  acme.op",
           "arith.frobnicate",
           "llvm.intr.frobnicate",
           "%r = \"a.b\"(%a) : (!acme.t) -> memref<4xf32, 1, 2>",

           "\"arith.frobnicate\"() : () -> ()",
           "\nllvm.func @g(!acme.t)",
           "\n!t = !acme.t\nfunc.func @g(%a: !t) -> i8 { return %a : !t }",
           inSequence("transform.structured.vectorise %h : !transform.any_op"),
           inSequence("%r = transform.cast %h : !transform.any_op to !transform.any_opp"),
           inSequence("%r = arith.constant 1 : i8\n  \"acme.op\"() : () -> ()")}) {
    const std::string text = fileWith(ops);
    const std::vector<std::string> errors = errorsOf(text);
    const Outcome oracle = runMlirOpt({"--allow-unregistered-dialect"}, text);
    INFO(ops, oracle.err);
    CHECK(errors.size() == 1);
    for (const std::string &error : errors)
      CHECK(contains(oracle.err, error));
  }
}

TEST_CASE("an error that loading a dialect could mend is a warning") {
  checkDiagnostics(markedCase("foreign_mapping", {"«scf.forall»"}), {{"'acme'", warningSeverity}});
  for (const std::string &ops : std::vector<std::string>{
           "%r = memref.alloc() : memref<4x!acme.t>",
           "%r = memref.alloc() : memref<4xf32, #acme.layout<1>, 3>",
           "%r = ub.poison <#acme.p> : i32",
           "%r = arith.constant #acme.weights<1> : tensor<4xf32>",
           "%r = acc.copyin var(%a : !acme.t) -> !acme.t",
           "gpu.acme.launch %i",
           "\"a.b\"() : () -> () loc(#acme.place<1>)",
           "%r = \"ub.poison\"() <{value = #acme.p}> : () -> i32",
           ("\n#space = #acme.bank<1>\n!t = !acme.t\nfunc.func private @g(memref<f32, #space>)\n"
            "func.func private @h(memref<4x!t>)"),
           ("\n#core = #acme.core\nfunc.func @g() {\nscf.forall (%j) in (4) {} {mapping = "
            "[#core]}\n"
            "return }"),
           "\ngpu.module @m [#acme.target] {}",
           "\ngpu.binary @m [#gpu.object<#acme.target, \"\">]",
           "\nmemref.global @g : memref<4xf32> = #acme.weights<1>",
           "\nmodule attributes {dlti.dl_spec = #dlti.dl_spec<!acme.t = 8>} {}",
           "\ntransform.sequence failures(propagate) {\n^bb0(%h: !acme.handle):\n}",
           inSequence("transform.acme.tile %h : !transform.any_op"),
           inSequence("transform.structured.map_to_kernel %h : !transform.any_op"),
           inSequence("\"transform.acme.tile\"(%h) : (!transform.any_op) -> ()"),
           inSequence("%r = transform.cast %h : !transform.any_op to !transform.acme.handle"),
           inSequence("transform.apply_patterns to %h { \"acme.fold\"() : () -> () } "
                      ": !transform.any_op")}) {
    checkExcused(ops);
  }
  // MLIR 20 asks for no interface in these places.
  if (mlirVersion() >= 21) {
    checkExcused("%r = \"a.b\"() : () -> vector<4x!acme.t>");
    checkExcused("%r = bufferization.to_buffer %a : !acme.t to !acme.b");
    checkExcused("\nfunc.func private @g(!ptr.ptr<#acme.space>)");
  }
}

TEST_CASE("the opt tool is asked about a project's own op") {
  const Outcome outcome = runIrlens({"check", "--opt-tool", llvmTool("mlir-opt"), "-"},
                                    {.input = inSequence("transform.acme.tile %h")});
  CHECK(contains(outcome.out, "custom op 'transform.acme.tile' is unknown"));
}

TEST_CASE("a foreign op's arguments are defined in its regions on later lines") {
  for (const std::string &text :
       {markedCase("foreign_while_regions", {"(«%step»", "«%step»", "«%step»", "«%step»"}),
        fileWith(
            "acme.loop(«%s»: i8)\n  test {\n acme.use «%s»\n  }\n  body\n  {\n acme.use «%s»\n  }\n"
            "  %s = acme.again\n  acme.use %s"),
        fileWith("acme.while(«%s» = %i)\n  cond {\n acme.use «%s»\n  } do {\n"
                 "    acme.while(%inner = «%s»)\n    cond {\n acme.use %inner, «%s»\n    }\n"
                 "    acme.use «%s»\n  }\n  last -> i8 {\n acme.use «%s»\n  }"),
        fileWith("«%s» = acme.timepoint\n  acme.execute await(«%s») => with(%i as %j: i32) {\n"
                 "    acme.use %j, «%s»\n  }"),
        fileWith("acme.dispatch(%i) : (i32) -> i32 =\n    («%i»: i32 loc(unknown)) {\n"
                 "    acme.use «%i»\n  }\n  acme.use %i")}) {
    const Marked marked(text);
    const std::string uri = sharedClient().open(marked.text);
    for (const Range &use : marked.ranges) {
      const Json definition = sharedClient().at("textDocument/definition", uri, use.start);
      CHECK(contains(definition.dump(), Json(marked.ranges[0]).dump()));
      std::vector<Range> references;
      for (const Json &each : sharedClient().at("textDocument/references", uri, use.start,
                                                {{"context", {{"includeDeclaration", true}}}}))
        references.push_back(each["range"]);
      CHECK(references == marked.ranges);
      const Json renamed =
          sharedClient().at("textDocument/rename", uri, use.start, {{"newName", "now"}});
      CHECK(renamed.at("changes").at(uri).size() == marked.ranges.size());
    }
  }
}
