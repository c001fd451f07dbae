#include "server/features/pipeline/Candidates.h"

#include "passes/pipeline/Cuts.h"
#include "server/features/pipeline/PrintedOps.h"
#include "server/ir/Snapshot.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"

#include "llvm/Support/xxhash.h"

namespace irlens::pipeline {

using passes::pipeline::Cut;

/// Takes out the lines of ops whose results nothing uses. Only the compiler can tell whether the
/// rest is valid.
static Candidate cutLines(const CandidateParams &params) {
  const std::vector<PrintedOp> ops = printedOps(params.text);
  std::vector<std::size_t> places;
  for (const auto [index, op] : llvm::enumerate(ops)) {
    if (!op.parent)
      continue;
    const bool isInModule = llvm::StringRef(ops[*op.parent].name).ends_with(".module");
    const bool mayEndBlock =
        op.users.empty() &&
        llvm::StringRef(params.text).substr(op.span.end).ltrim().find_first_of("}^") == 0;
    const auto kind = static_cast<Cut>(params.cut);
    // The last op of a block is mostly needed, and would spoil every run of ops that it is in.
    if (kind == (isInModule ? Cut::symbols : mayEndBlock ? Cut::regions : Cut::ops))
      places.push_back(index);
  }
  std::vector<bool> isCut(ops.size());
  const auto chosen =
      llvm::ArrayRef(places).drop_front(std::min<std::size_t>(params.first, places.size()));
  for (const std::size_t index : llvm::reverse(chosen.take_front(params.count)))
    isCut[index] = llvm::all_of(ops[index].users, [&](std::size_t user) { return isCut[user]; });
  std::string rest;
  text::Offset from = 0;
  for (const auto [index, op] : llvm::enumerate(ops))
    if (isCut[index] && op.span.begin >= from) {
      rest.append(params.text, from, op.span.begin - from);
      from = op.span.end;
    }
  return {static_cast<std::uint32_t>(places.size()), rest.append(params.text, from)};
}

Candidate makeCandidate(Snapshot &snapshot, const CandidateParams &params) {
  mlir::MLIRContext context(snapshot.registry(), mlir::MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  const mlir::ScopedDiagnosticHandler ignore(&context, [](mlir::Diagnostic &) {});
  mlir::FallbackAsmResourceMap resources;
  mlir::OwningOpRef<mlir::ModuleOp> root;
  std::uint64_t fingerprint = llvm::xxh3_64bits(params.text);
  snapshot.guard({"parsing", fingerprint, params.text.size()}, [&] {
    root = mlir::parseSourceString<mlir::ModuleOp>(params.text,
                                                   mlir::ParserConfig(&context, true, &resources));
  });
  if (!root)
    return cutLines(params);

  const auto kind = static_cast<Cut>(params.cut);
  Candidate candidate{static_cast<std::uint32_t>(passes::pipeline::cut(*root, kind, 0, 0))};
  fingerprint += (((std::uint64_t{params.first} << 28) + params.count) << 4) + params.cut;
  snapshot.guard({"cutting a reproducer", fingerprint, params.text.size()}, [&] {
    passes::pipeline::cut(*root, kind, params.first, params.count);
    if (mlir::failed(mlir::verify(*root)))
      return;
    mlir::AsmState state(*root, mlir::OpPrintingFlags().assumeVerified(), nullptr, &resources);
    llvm::raw_string_ostream stream(candidate.text.emplace());
    root->print(stream, state);
    stream << '\n';
  });
  return candidate;
}

} // namespace irlens::pipeline
