/// LLVM IR becomes the text that `mlir-translate --import-llvm --mlir-print-debuginfo` prints.

#include "server/features/editor/LlvmImport.h"

#include "protocol/Bytecode.h"
#include "server/features/Features.h"
#include "server/ir/Snapshot.h"

#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMIRToLLVMTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/LLVMIRToNVVMTranslation.h"
#include "mlir/Target/LLVMIR/Import.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SourceMgr.h"

namespace irlens {
namespace {

using Imported = protocol::Expected<protocol::ConversionResult>;

bool isBitcode(std::string_view bytes) {
  return llvm::identify_magic(bytes) == llvm::file_magic::bitcode;
}

protocol::Error failure(const std::string &step, llvm::StringRef problem) {
  return {protocol::ErrorCode::requestFailed, step + " failed: " + problem.split('\n').first.str()};
}

Imported translate(const std::string &input) {
  llvm::LLVMContext llvmContext;
  llvm::SMDiagnostic error;
  // The importer makes this name the file of locations that it has no better one for.
  std::unique_ptr<llvm::Module> module =
      llvm::parseIR(llvm::MemoryBufferRef(input, "<llvm>"), error, llvmContext);
  if (!module)
    return failure(
        "reading LLVM IR",
        (error.getLineNo() > 0 ? "line " + std::to_string(error.getLineNo()) + ": " : "") +
            error.getMessage().str());
  std::string problem;
  if (llvm::raw_string_ostream out(problem); llvm::verifyModule(*module, &out))
    return failure("verifying LLVM IR", problem);
  // The importer loses some variables that are debug records, and before MLIR 22 all of them.
  module->convertFromNewDbgValues();

  mlir::DialectRegistry registry;
  registry.insert<mlir::DLTIDialect>();
  mlir::registerLLVMDialectImport(registry);
  mlir::registerNVVMDialectImport(registry);
  mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
  const mlir::ScopedDiagnosticHandler handler(&context, [&](mlir::Diagnostic &diagnostic) {
    if (problem.empty() && diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error)
      problem = diagnostic.str();
  });
  mlir::OwningOpRef<mlir::ModuleOp> imported =
      mlir::translateLLVMIRToModule(std::move(module), &context, /*emitExpensiveWarnings=*/false);
  if (!imported || mlir::failed(mlir::verify(*imported)))
    return failure("importing LLVM IR", problem);
  protocol::ConversionResult result;
  llvm::raw_string_ostream out(result.output);
  imported->print(out, mlir::OpPrintingFlags().enableDebugInfo().assumeVerified());
  return result;
}

Imported importLlvm(Snapshot &snapshot, const protocol::Nothing & /*params*/) {
  // A step's time grows with the size of its input as text.
  constexpr std::size_t bitcodeDensity = 10;
  const std::string input = snapshot.source.text();
  Imported imported;
  if (const auto stepFailure =
          snapshot.guard({"importing LLVM IR", std::hash<std::string>()(input),
                          input.size() * (isBitcode(input) ? bitcodeDensity : 1)},
                         [&] { imported = translate(input); }))
    return protocol::Error{protocol::ErrorCode::requestFailed, stepFailure->message};
  return imported;
}

} // namespace

bool isLlvmIr(std::string_view bytes) {
  constexpr std::size_t longestStart = 1000;
  if (isBitcode(bytes))
    return true;
  llvm::StringRef text = bytes;
  text.consume_front("\xEF\xBB\xBF");
  text = text.ltrim();
  while (text.starts_with(";"))
    text = text.drop_until([](char c) { return c == '\n' || c == '\r'; }).ltrim();
  static const llvm::Regex start(
      "^(source_filename[ \t]*=|target[ \t]+(triple|datalayout)|module[ \t]+asm|attributes[ \t]+#|"
      "(define|declare)[ \t][^\n]*@|[@$][^\n=]+=|%[^\n=]+=[ \t]*type[ \t<{]|![^\n=]+=[ \t]*!\\{)");
  return start.match(text.take_front(longestStart).split('\n').first);
}

void addLlvmImport(MethodTable &methods) {
  methods.addPart(importLlvmMethod, importLlvm, Sandboxing::always);
}

} // namespace irlens
