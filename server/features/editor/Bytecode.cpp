#include "server/features/editor/Bytecode.h"

#include "server/features/Features.h"
#include "server/features/Uri.h"
#include "server/ir/Snapshot.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/Base64.h"

namespace irlens {
namespace {

using Converted = protocol::Expected<protocol::ConversionResult>;
using Writer = mlir::LogicalResult (*)(mlir::Operation *, mlir::FallbackAsmResourceMap &,
                                       llvm::raw_ostream &);

/// Reads the whole document, text or bytecode, in a context of its own, and writes it anew.
Converted convert(Snapshot &snapshot, const char *step, Writer write) {
  const std::string input = snapshot.source.text();
  protocol::ConversionResult result;
  std::string problem;
  const auto work = [&] {
    mlir::MLIRContext context(snapshot.registry(), mlir::MLIRContext::Threading::DISABLED);
    context.allowUnregisteredDialects();
    const mlir::ScopedDiagnosticHandler handler(&context, [&](mlir::Diagnostic &diagnostic) {
      if (problem.empty() && diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error)
        problem = diagnostic.str();
    });
    mlir::FallbackAsmResourceMap resources;
    const mlir::ParserConfig config(&context, /*verifyAfterParse=*/true, &resources);
    llvm::StringRef body = input;
    body.consume_front("\xEF\xBB\xBF");
    const std::string name = pathOfUri(snapshot.client.uri).value_or(snapshot.client.uri);
    mlir::Block block;
    if (mlir::failed(mlir::parseSourceString(body, &block, config, name)))
      return;
    const mlir::OwningOpRef<mlir::Operation *> top =
        mlir::detail::constructContainerOpForParserIfNecessary<mlir::ModuleOp>(
            &block, &context, mlir::FileLineColLoc::get(&context, name, 0, 0));
    llvm::raw_string_ostream out(result.output);
    if (top && mlir::failed(write(*top, resources, out)))
      result.output.clear();
  };
  if (const auto stepFailure =
          snapshot.guard({step, std::hash<std::string>()(input), input.size()}, work))
    problem = stepFailure->message;
  if (result.output.empty())
    return protocol::Error{protocol::ErrorCode::requestFailed,
                           std::string(step) + " failed: " + problem};
  return result;
}

Converted toBytecode(Snapshot &snapshot, const protocol::ToBytecodeParams & /*params*/) {
  if (snapshot.source.chunks().size() > 1)
    return protocol::Error{protocol::ErrorCode::requestFailed,
                           "bytecode holds one module, and this file is split into several"};
  Converted converted = convert(
      snapshot, "writing bytecode",
      [](mlir::Operation *top, mlir::FallbackAsmResourceMap &resources, llvm::raw_ostream &out) {
        return mlir::writeBytecodeToFile(top, out, mlir::BytecodeWriterConfig(resources));
      });
  if (converted)
    converted->output = llvm::encodeBase64(converted->output);
  return converted;
}

/// With locations, which saving the text as bytecode again would otherwise lose.
Converted printBytecode(Snapshot &snapshot, const protocol::Nothing & /*params*/) {
  return convert(
      snapshot, "reading bytecode",
      [](mlir::Operation *top, mlir::FallbackAsmResourceMap &resources, llvm::raw_ostream &out) {
        mlir::AsmState state(top, mlir::OpPrintingFlags().enableDebugInfo().assumeVerified(),
                             /*locationMap=*/nullptr, &resources);
        top->print(out, state);
        return mlir::success();
      });
}

/// Bytecode became text when the file was loaded.
protocol::ConversionResult fromBytecode(const View &view,
                                        const protocol::FromBytecodeParams & /*params*/) {
  return {view.source.text()};
}

} // namespace

void addBytecode(MethodTable &methods) {
  methods.add("mlir/convertToBytecode", Lane::pipeline, toBytecode);
  methods.add("mlir/convertFromBytecode", fromBytecode);
  methods.addPart(printBytecodeMethod, printBytecode, Sandboxing::always);
}

} // namespace irlens
