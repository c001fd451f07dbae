/// LLVM IR becomes the text that `mlir-translate --import-llvm --mlir-print-debuginfo` prints.

#include "server/features/editor/LlvmImport.h"

#include "protocol/Bytecode.h"
#include "protocol/ImportedLine.h"
#include "server/features/Features.h"
#include "server/ir/Snapshot.h"
#include "server/text/Lexer.h"

#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMIRToLLVMTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/LLVMIRToNVVMTranslation.h"
#include "mlir/Target/LLVMIR/Import.h"
#include "llvm/AsmParser/LLParser.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/AutoUpgrade.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SourceMgr.h"

namespace irlens {
namespace {

using protocol::Expected;
using protocol::ImportedLineResult;
using Module = std::unique_ptr<llvm::Module>;

/// The importer makes this name the file of locations that it has no better one for.
constexpr const char *inputName = "<llvm>";

/// Names the version, since a later compiler's IR is the usual cause.
protocol::Error failure(const std::string &step, llvm::StringRef problem) {
  return {protocol::ErrorCode::requestFailed, step + " failed: " + problem.split('\n').first.str() +
                                                  " (irlens has LLVM " LLVM_VERSION_STRING ")"};
}

/// LLVM's usual way to read text aborts if a module that has debug info does not verify.
Module parse(const std::string &input, llvm::LLVMContext &context, llvm::SMDiagnostic &error) {
  const llvm::MemoryBufferRef buffer(input, inputName);
  if (isBitcode(input))
    return llvm::parseIR(buffer, error, context);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(buffer), {});
  auto module = std::make_unique<llvm::Module>(inputName, context);
  if (llvm::LLParser(input, sources, error, module.get(), nullptr, context)
          .Run(/*UpgradeDebugInfo=*/false))
    return nullptr;
  return module;
}

std::optional<protocol::Error> prepare(llvm::Module &module) {
  std::string problem;
  llvm::raw_string_ostream out(problem);
  if (bool hasBrokenDebugInfo = false; llvm::verifyModule(module, &out, &hasBrokenDebugInfo))
    return failure("verifying LLVM IR", problem);
  llvm::UpgradeDebugInfo(module);
  // The importer loses some variables that are debug records, and before MLIR 22 all of them.
  module.convertFromNewDbgValues();
  return std::nullopt;
}

struct Printed {
  std::string text;
  /// Of the op that was picked, or 0.
  std::uint32_t line = 0;
};

Expected<Printed> print(Module module, llvm::function_ref<mlir::Operation *(mlir::ModuleOp)> pick) {
  mlir::DialectRegistry registry;
  registry.insert<mlir::DLTIDialect>();
  mlir::registerLLVMDialectImport(registry);
  mlir::registerNVVMDialectImport(registry);
  mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
  std::string problem;
  const mlir::ScopedDiagnosticHandler handler(&context, [&](mlir::Diagnostic &diagnostic) {
    if (problem.empty() && diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error)
      problem = diagnostic.str();
  });
  mlir::OwningOpRef<mlir::ModuleOp> imported =
      mlir::translateLLVMIRToModule(std::move(module), &context, /*emitExpensiveWarnings=*/false);
  mlir::Operation *picked = imported && pick ? pick(*imported) : nullptr;
  if (!imported || mlir::failed(mlir::verify(*imported)))
    return failure("importing LLVM IR", problem);
  Printed printed;
  llvm::raw_string_ostream out(printed.text);
  mlir::AsmState::LocationMap places;
  mlir::AsmState state(*imported, mlir::OpPrintingFlags().enableDebugInfo().assumeVerified(),
                       picked ? &places : nullptr);
  imported->getOperation()->print(out, state);
  printed.line = places.lookup(picked).first;
  return printed;
}

Expected<protocol::ConversionResult> translate(const std::string &input) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  Module module = parse(input, context, error);
  if (!module)
    return failure(
        "reading LLVM IR",
        (error.getLineNo() > 0 ? "line " + std::to_string(error.getLineNo()) + ": " : "") +
            error.getMessage().str());
  if (const std::optional<protocol::Error> problem = prepare(*module))
    return *problem;
  Expected<Printed> printed = print(std::move(module), nullptr);
  if (!printed)
    return printed.error();
  protocol::ConversionResult result;
  result.output = std::move(printed->text);
  return result;
}

/// The importer keeps no positions. So an instruction is put between two fences of this scope,
/// which are taken out again once they have shown its op.
constexpr llvm::StringLiteral markScope = "irlens.line";

llvm::Instruction *findMark(llvm::Module &module) {
  const llvm::SyncScope::ID scope = module.getContext().getOrInsertSyncScopeID(markScope);
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto *fence = llvm::dyn_cast<llvm::FenceInst>(&instruction);
          fence && fence->getSyncScopeID() == scope)
        return fence;
  return nullptr;
}

void markAround(llvm::Instruction &instruction) {
  const auto markBefore = [&](llvm::BasicBlock::iterator place) {
    llvm::IRBuilder<>(instruction.getParent(), place)
        .CreateFence(llvm::AtomicOrdering::SequentiallyConsistent,
                     instruction.getContext().getOrInsertSyncScopeID(markScope));
  };
  markBefore(instruction.getIterator());
  if (!instruction.isTerminator())
    markBefore(std::next(instruction.getIterator()));
}

mlir::Operation *takeMarked(mlir::ModuleOp module) {
  std::vector<mlir::Operation *> marks;
  module.walk([&](mlir::LLVM::FenceOp fence) {
    if (fence.getSyncscope() == markScope)
      marks.push_back(fence);
  });
  // The importer may put a callee's address, or a variable's new value, before the op.
  mlir::Operation *marked = nullptr;
  for (mlir::Operation *op = marks.empty() ? nullptr : marks.front()->getNextNode();
       op && op != marks.back(); op = op->getNextNode())
    if (!llvm::isa<mlir::LLVM::DbgValueOp, mlir::LLVM::DbgDeclareOp>(op))
      marked = op;
  for (mlir::Operation *mark : marks)
    mark->erase();
  return marked;
}

/// The global or the function that a line starts to define or to declare.
std::optional<std::string> symbolOn(llvm::StringRef line) {
  static const llvm::Regex start("^((define|declare)[ \t][^@]*)?@(\"[^\"]*\"|[-A-Za-z0-9$._]+)");
  llvm::SmallVector<llvm::StringRef> parts;
  return start.match(line, &parts) ? std::optional(text::unquote("@" + parts[3].str()))
                                   : std::nullopt;
}

Expected<ImportedLineResult> findLine(const text::Source &source, std::uint32_t number) {
  const std::string where = "line " + std::to_string(number);
  const auto none = [](const std::string &why) {
    return ImportedLineResult{.whyNone = protocol::Reason{"noOps", why}};
  };
  ImportedLineResult nothing = none("No instruction, function or global starts on " + where + ".");
  if (number == 0 || number > source.lineCount())
    return nothing;
  const text::Span span = source.line(number - 1);
  const std::string written = source.text(span);
  const llvm::StringRef line = llvm::StringRef(written).trim();
  const std::optional<std::string> symbol = symbolOn(line);
  if (line.empty() || line.starts_with(";") || line.starts_with("#") ||
      line.contains("void @llvm.dbg."))
    return nothing;
  // The text parses with a mark only where an instruction starts.
  std::string input = source.text();
  if (!symbol)
    input.insert(span.begin, ("fence syncscope(\"" + markScope + "\") seq_cst ").str());
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  Module module = parse(input, context, error);
  llvm::Instruction *mark = module ? findMark(*module) : nullptr;
  if (!module || (!symbol && !mark))
    return nothing;
  llvm::Instruction *instruction = mark ? mark->getNextNode() : nullptr;
  if (llvm::isa_and_present<llvm::PHINode>(instruction))
    return none("The phi on " + where + " is a block argument in MLIR, and no op.");
  if (mark)
    mark->eraseFromParent();
  if (const std::optional<protocol::Error> problem = prepare(*module))
    return *problem;
  if (instruction)
    markAround(*instruction);
  const Expected<Printed> printed = print(std::move(module), [&](mlir::ModuleOp imported) {
    return symbol ? imported.lookupSymbol(*symbol) : takeMarked(imported);
  });
  if (!printed)
    return printed.error();
  if (printed->line == 0)
    return none("MLIR's importer leaves out or renames what is on " + where + ".");
  return ImportedLineResult{printed->line};
}

template <typename Work>
auto guarded(Snapshot &snapshot, std::uint32_t line, const Work &work) {
  // A step's time grows with the size of its input as text.
  constexpr std::size_t bitcodeDensity = 10;
  const std::string input = snapshot.source.text();
  decltype(work(input)) result;
  if (const auto stepFailure =
          snapshot.guard({"importing LLVM IR", std::hash<std::string>()(input) + line,
                          input.size() * (isBitcode(input) ? bitcodeDensity : 1)},
                         [&] { result = work(input); }))
    result = protocol::Error{protocol::ErrorCode::requestFailed, stepFailure->message};
  return result;
}

Expected<protocol::ConversionResult> importLlvm(Snapshot &snapshot,
                                                const protocol::Nothing & /*params*/) {
  return guarded(snapshot, 0, translate);
}

Expected<ImportedLineResult> importedLine(Snapshot &snapshot,
                                          const protocol::ImportedLineParams &params) {
  return guarded(snapshot, params.line,
                 [&](const std::string &input) -> Expected<ImportedLineResult> {
                   if (isBitcode(input) || !isLlvmIr(input))
                     return protocol::Error{protocol::ErrorCode::invalidParams,
                                            "params.textDocument.text must be LLVM IR"};
                   return findLine(snapshot.source, params.line);
                 });
}

} // namespace

bool isBitcode(std::string_view bytes) {
  return llvm::identify_magic(bytes) == llvm::file_magic::bitcode;
}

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
  methods.add("irlens/importedLine", Lane::pipeline, importedLine);
}

} // namespace irlens
