#include "server/features/pipeline/Input.h"

#include "passes/common/Functions.h"
#include "passes/compat/Clone.h"
#include "passes/pipeline/Copy.h"
#include "passes/pipeline/Digest.h"
#include "server/features/pipeline/Chunks.h"
#include "server/features/pipeline/ReproducerResource.h"
#include "server/ir/ParseSite.h"
#include "server/ir/UnitText.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/AsmParser/AsmParserState.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Transforms/RegionUtils.h"

#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/xxhash.h"

namespace irlens::pipeline {

using passes::pipeline::FunctionResults;
using passes::pipeline::PassMessage;
using passes::pipeline::Plan;

struct PipelineContext {
  /// A text as it was read, before any pass.
  struct Original {
    mlir::OwningOpRef<mlir::ModuleOp> root;
    passes::pipeline::Origins origins;
    std::vector<text::Span> spans;
  };

  PipelineContext(const mlir::DialectRegistry &registry, std::string pipeline, bool hasResources)
      : context(registry, mlir::MLIRContext::Threading::DISABLED), pipeline(std::move(pipeline)),
        hasResources(hasResources) {
    context.allowUnregisteredDialects();
    context.printOpOnDiagnostic(false);
  }

  /// Each parse makes its `distinct` attributes anew. This swaps them for those of the first
  /// parse, so that an unchanged function compares equal.
  void reuseDistinctAttributes(mlir::Operation *root) {
    llvm::DenseMap<mlir::Attribute, std::size_t> taken;
    mlir::AttrTypeReplacer replacer;
    replacer.addReplacement([&](mlir::DistinctAttr parsed) {
      std::vector<mlir::Attribute> &pool = distinct[parsed.getReferencedAttr()];
      const std::size_t index = taken[parsed.getReferencedAttr()]++;
      if (index == pool.size())
        pool.push_back(parsed);
      return std::pair(pool[index], mlir::WalkResult::skip());
    });
    replacer.recursivelyReplaceElementsIn(root, /*replaceAttrs=*/true, /*replaceLocs=*/true,
                                          /*replaceTypes=*/true);
  }

  mlir::MLIRContext context;
  std::string pipeline;
  /// The workspace then serves one request, since a resource that comes a second time is renamed.
  bool hasResources;
  /// Resources of dialects that are not loaded, which are printed as they were read.
  mlir::FallbackAsmResourceMap resources;
  FunctionResults results;
  llvm::DenseMap<mlir::Attribute, std::vector<mlir::Attribute>> distinct;
  std::size_t parsedBytes = 0;
  passes::Cached<Original> original;
};

namespace {

/// A context frees nothing, so it is replaced after it has read this much more than one text.
constexpr std::size_t contextBudgetBytes = std::size_t{128} << 20;

/// A smaller text is parsed again in less time than its context is worth keeping.
constexpr std::size_t smallestKeptBytes = std::size_t{64} << 10;

bool mentionsResources(llvm::StringRef text) {
  return text.contains("{-#") || text.contains("dense_resource");
}

/// A module of any dialect. One that is not loaded shows it by the functions or modules in it.
bool holdsSymbols(mlir::Operation *op) {
  if (op->isRegistered())
    return op->hasTrait<mlir::OpTrait::SymbolTable>() && !llvm::isa<mlir::CallableOpInterface>(op);
  if (op->getAttr("function_type"))
    return false;
  return llvm::any_of(op->getRegions(), [](mlir::Region &region) {
    return llvm::any_of(region.getOps(), [](mlir::Operation &inner) {
      return passes::isFunctionLike(&inner) || holdsSymbols(&inner);
    });
  });
}

/// It defines a value for other ops, or uses one of theirs.
bool sharesValues(mlir::Operation &op) {
  if (!op.use_empty() || op.getNumOperands() != 0)
    return true;
  bool usesOuterValue = false;
  if (!op.hasTrait<mlir::OpTrait::IsIsolatedFromAbove>())
    mlir::visitUsedValuesDefinedAbove(op.getRegions(),
                                      [&](mlir::OpOperand *) { usesOuterValue = true; });
  return usesOuterValue;
}

mlir::OwningOpRef<mlir::ModuleOp> copyOf(mlir::ModuleOp module) {
  mlir::IRMapping copies;
  return llvm::cast<mlir::ModuleOp>(passes::pipeline::exactCopy(module, copies));
}

protocol::Severity severityOf(mlir::DiagnosticSeverity severity) {
  if (severity == mlir::DiagnosticSeverity::Error)
    return protocol::Severity::error;
  return severity == mlir::DiagnosticSeverity::Warning ? protocol::Severity::warning
                                                       : protocol::Severity::information;
}

/// Copies resident ops into copies of the modules around them, which hold nothing else.
class PartialCopy {
public:
  PartialCopy(passes::Program &program, passes::pipeline::Subject &subject)
      : program(program), subject(subject) {
    subject.root = llvm::cast<mlir::ModuleOp>(copyModule(program.root()));
  }

  void copy(mlir::Operation *op) { place(op, passes::pipeline::exactCopy(op, copies)); }

  /// Passes and verifiers may look up the symbols that `user` names, but not into their code.
  void copySymbolsNamedBy(mlir::Operation *user) {
    passes::pipeline::forEachAttribute(user, [&](mlir::Attribute attribute) {
      const auto name = llvm::dyn_cast<mlir::SymbolRefAttr>(attribute);
      if (!name)
        return;
      const passes::SymbolLookup found = program.lookup(user, name);
      complete = complete && !found.notParsed;
      mlir::Operation *symbol = found.op;
      if (!symbol || copies.contains(symbol))
        return;
      const passes::ParsedUnit *unit = program.unitOf(symbol);
      while (unit && !llvm::is_contained(unit->ops, symbol))
        symbol = symbol->getParentOp();
      const bool headOnly = !unit || llvm::isa<mlir::CallableOpInterface>(symbol);
      if (!copies.contains(symbol))
        subject.bystanders.insert(
            place(symbol,
                  headOnly ? (unit ? compat::cloneWithoutRegions(symbol, copies) : emptied(symbol))
                           : compat::clone(symbol, copies)));
    });
  }

  mlir::IRMapping copies;
  /// No symbol that was named has errors.
  bool complete = true;

private:
  mlir::Operation *emptied(mlir::Operation *module) {
    mlir::Operation *copy = compat::cloneWithoutRegions(module, copies);
    copy->getRegion(0).emplaceBlock();
    return copy;
  }
  mlir::Operation *copyModule(mlir::Operation *module) {
    if (mlir::Operation *copy = copies.lookupOrNull(module))
      return copy;
    return module == program.root() ? emptied(module) : place(module, emptied(module));
  }
  mlir::Operation *place(mlir::Operation *original, mlir::Operation *copy) {
    copyModule(original->getParentOp())->getRegion(0).front().push_back(copy);
    return copy;
  }

  passes::Program &program;
  passes::pipeline::Subject &subject;
};

} // namespace

PipelineInput::PipelineInput(Snapshot &snapshot, const text::Chunk &chunk, const Plan &plan,
                             std::optional<text::Span> selection)
    : snapshot(snapshot), chunk(chunk), selection(selection),
      extent(chunkExtent(snapshot.source, chunk)), prints(llvm::xxh3_64bits(plan.text)) {
  if (selection && copyFunctions(plan))
    return;
  subject = {};
  spans.clear();
  if (!nestsTooDeeply())
    parseChunk(plan);
}

/// Gives the errors that diagnostics give for it.
bool PipelineInput::nestsTooDeeply() {
  for (const text::Unit *unit : chunk.units) {
    const ir::UnitText text(snapshot.source, *unit);
    if (auto problem = ir::refuseNesting(snapshot.source, *unit, text.head()))
      diagnostics.push_back({.range = snapshot.range(text.toDocument(problem->span)),
                             .code = "limit",
                             .message = std::move(problem->message)});
  }
  return !diagnostics.empty();
}

void PipelineInput::addOrigin(mlir::Operation *op, text::Span span) {
  subject.origins.add(op);
  spans.push_back(span);
}

/// The quick way, whose cost does not grow with the file. False where it might not give what a run
/// on the whole chunk gives.
bool PipelineInput::copyFunctions(const Plan &plan) {
  if (plan.depth() == 0)
    return false;
  passes::Program &program = snapshot.program(chunk);
  std::vector<mlir::Operation *> functions;
  std::uint64_t fingerprint = 0;
  for (const text::Unit *unit : snapshot.source.unitsIn(*selection)) {
    if (unit->chunk != &chunk || unit->kind != text::UnitKind::ops ||
        !overlaps(snapshot.source.span(*unit), *selection))
      continue;
    const passes::ParsedUnit *parsed = snapshot.parsed(*unit);
    // Resident IR has no resource blobs.
    if (!parsed || parsed->ops.size() != 1 || parsed->ops.front()->getNumOperands() != 0 ||
        holdsSymbols(parsed->ops.front()) ||
        unit->first().text.find("dense_resource") != std::string::npos)
      return false;
    std::size_t depth = 0;
    for (mlir::Operation *op = parsed->ops.front(); op != program.root(); op = op->getParentOp())
      ++depth;
    if (depth == 0 || depth > plan.depth())
      return false;
    functions.push_back(parsed->ops.front());
    fingerprint = fingerprint * 31 + parsed->fingerprint;
  }
  if (!llvm::isa_and_present<mlir::ModuleOp>(program.root()))
    return false;

  PartialCopy excerpt(program, subject);
  for (mlir::Operation *function : functions)
    excerpt.copy(function);
  for (mlir::Operation *function : functions) {
    excerpt.copySymbolsNamedBy(function);
    function->walk<mlir::WalkOrder::PreOrder>(
        [&](mlir::Operation *op) { addOrigin(excerpt.copies.lookup(op), snapshot.span(op)); });
  }
  subject.fingerprint = fingerprint;
  results = &program.caches().get<FunctionResults>(passes::DependsOn::owner());
  return excerpt.complete;
}

void PipelineInput::parseChunk(const Plan &plan) {
  const std::string text = snapshot.source.text(extent);
  subject.fingerprint = llvm::xxh3_64bits(text);
  // The text's place and the document's name are in its locations.
  const auto placedText = passes::DependsOn::inputs(
      llvm::hash_combine(subject.fingerprint, extent.begin, snapshot.client.uri));
  std::shared_ptr<PipelineContext> &kept =
      snapshot.caches()
          .get<PerChunk<PipelineContext>>(passes::DependsOn::owner())
          .slot(snapshot.source, chunk);
  const bool isKept = kept && kept->pipeline == plan.text && !kept->hasResources;
  const bool reusesResults = plan.depth() > 0 && !selection;
  const auto enter = [&](std::shared_ptr<PipelineContext> chosen) {
    workspace = std::move(chosen);
    results = reusesResults && !workspace->hasResources ? &workspace->results : nullptr;
  };
  if (const auto *original = isKept ? kept->original.find(placedText) : nullptr) {
    enter(kept);
    subject.root = copyOf(*original->root);
    subject.origins = original->origins;
    spans = original->spans;
    return;
  }

  const bool hasResources = mentionsResources(text);
  if (isKept && reusesResults && !hasResources &&
      kept->parsedBytes <= text.size() + contextBudgetBytes) {
    enter(kept);
    parse(text);
  }
  // An error may come from the old context, where a named struct keeps the first body that it had.
  if (!isValid()) {
    enter(std::make_shared<PipelineContext>(snapshot.registry(), plan.text, hasResources));
    parse(text);
  }
  const bool keepsOriginal = text.size() >= smallestKeptBytes && diagnostics.empty();
  if (!isValid() || hasResources || !(reusesResults || keepsOriginal))
    return;
  kept = workspace;
  kept->original = {};
  if (keepsOriginal)
    kept->original.set(placedText, {copyOf(*subject.root), subject.origins, spans});
}

void PipelineInput::parse(const std::string &text) {
  subject.origins = {};
  spans.clear();
  diagnostics.clear();
  workspace->parsedBytes += text.size();
  if (const auto stepFailure =
          snapshot.guard({"parsing", subject.fingerprint, text.size()}, [&] { parseText(text); }))
    diagnostics.push_back(describe({.text = stepFailure->message}, "parse"));
}

void PipelineInput::parseText(const std::string &text) {
  mlir::MLIRContext &context = workspace->context;
  const mlir::ScopedDiagnosticHandler handler(&context, [&](mlir::Diagnostic &said) {
    protocol::Diagnostic diagnostic = describe(PassMessage::from(said, subject.origins), "parse");
    if (const auto place = llvm::dyn_cast<mlir::FileLineColLoc>(said.getLocation());
        place && spans.empty())
      diagnostic.range =
          snapshot.range(tokenAt(snapshot.source, extent, place.getLine(), place.getColumn()));
    diagnostics.push_back(std::move(diagnostic));
  });

  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, snapshot.client.uri), {});
  mlir::Block block;
  mlir::AsmParserState state;
  mlir::ParserConfig config(&context, /*verifyAfterParse=*/false, &workspace->resources);
  // As with `mlir-opt --run-reproducer`, the resource is used up by running its pipeline.
  if (reproducerPipeline(snapshot.source, extent) == workspace->pipeline)
    config.attachResourceParser(reproducerKey,
                                [](mlir::AsmParsedResourceEntry &) { return mlir::success(); });
  if (mlir::failed(mlir::parseAsmSourceFile(sources, &block, config, &state)))
    return;
  auto root = mlir::detail::constructContainerOpForParserIfNecessary<mlir::ModuleOp>(
      &block, &context, mlir::FileLineColLoc::get(&context, snapshot.client.uri, 0, 0));
  if (!root)
    return;
  if (results && text.find("distinct") != std::string::npos)
    workspace->reuseDistinctAttributes(*root);

  const auto offsetOf = [&](llvm::SMLoc place) {
    return extent.begin + static_cast<text::Offset>(place.getPointer() - text.data());
  };
  root->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
    const auto *written = state.getOpDef(op);
    if (written) {
      const llvm::SMLoc start = written->resultGroups.empty()
                                    ? written->loc.Start
                                    : written->resultGroups.front().definition.loc.Start;
      addOrigin(op, {offsetOf(start), offsetOf(written->scopeLoc.End)});
    } else if (mlir::Operation *parent = op->getParentOp()) {
      addOrigin(op, spans[subject.origins.find(parent->getLoc()).value_or(0)]);
    } else {
      addOrigin(op, extent);
    }
  });
  const passes::pipeline::AllCores cores(*root, spans.size());
  if (mlir::succeeded(mlir::verify(*root)))
    subject.root = std::move(root);
}

std::optional<std::size_t> PipelineInput::originAt(text::Offset offset) const {
  std::optional<std::size_t> best;
  for (std::size_t origin = 0; origin < spans.size(); ++origin)
    // An implicit module, which comes first, may have the same text as its one op.
    if (spans[origin].touches(offset) && (!best || spans[origin].size() < spans[*best].size() ||
                                          (*best == 0 && spans[0] == extent && !isPartialCopy())))
      best = origin;
  return best;
}

protocol::Diagnostic PipelineInput::describe(const PassMessage &message, std::string code) const {
  // Only the first line of an op with regions, or a whole function would be underlined.
  const auto rangeOf = [&](std::optional<std::size_t> origin) {
    text::Span span = origin ? spans[*origin] : extent;
    const text::Span line = snapshot.source.line(snapshot.position(span.begin).line);
    return snapshot.range({span.begin, std::clamp(line.end, span.begin, span.end)});
  };
  protocol::Diagnostic diagnostic{.range = rangeOf(message.origin),
                                  .severity = severityOf(message.severity),
                                  .code = std::move(code),
                                  .message = message.text};
  if (!message.notes.empty())
    diagnostic.relatedInformation.emplace();
  for (const PassMessage::Note &note : message.notes)
    diagnostic.relatedInformation->push_back(
        {{snapshot.client.uri, note.origin ? rangeOf(note.origin) : diagnostic.range}, note.text});
  return diagnostic;
}

void PipelineInput::forEachSelected(mlir::Operation *parent,
                                    llvm::function_ref<void(mlir::Operation &)> visit) {
  for (mlir::Region &region : parent->getRegions())
    for (mlir::Operation &op : region.getOps()) {
      if (subject.bystanders.contains(&op))
        continue;
      if (holdsSymbols(&op)) {
        forEachSelected(&op, visit);
        continue;
      }
      const std::optional<std::size_t> origin = subject.origins.find(op.getLoc());
      const mlir::Attribute name = op.getAttr(mlir::SymbolTable::getSymbolAttrName());
      if (!isPartialCopy() &&
          !(origin ? overlaps(spans[*origin], *selection) : name && selectedNames.contains(name)))
        continue;
      if (name)
        selectedNames.insert(name);
      visit(op);
    }
}

/// Ops that share values in a module cannot be shown apart.
bool PipelineInput::showsAll() {
  if (selection && !selectionSharesValues)
    forEachSelected(*subject.root,
                    [&](mlir::Operation &op) { selectionSharesValues |= sharesValues(op); });
  return !selection || selectionSharesValues;
}

llvm::hash_code PipelineInput::digest() {
  if (showsAll())
    return passes::pipeline::digest(*subject.root);
  llvm::hash_code hash = 0;
  forEachSelected(*subject.root, [&](mlir::Operation &op) {
    hash = llvm::hash_combine(hash, passes::pipeline::digest(&op));
  });
  return hash;
}

OpCounts PipelineInput::countOps() {
  llvm::DenseMap<mlir::OperationName, std::int64_t> byName;
  const auto count = [&](mlir::Operation &root) {
    root.walk([&](mlir::Operation *op) { ++byName[op->getName()]; });
  };
  if (showsAll())
    count(*subject.root->getOperation());
  else
    forEachSelected(*subject.root, count);
  OpCounts counts;
  for (const auto &[name, number] : byName)
    counts[name.getStringRef().str()] = number;
  return counts;
}

protocol::PrintedIr PipelineInput::print(bool withOrigins) {
  mlir::ModuleOp shown = subject.root.get();
  mlir::OwningOpRef<mlir::ModuleOp> excerpt;
  if (!showsAll()) {
    excerpt = mlir::ModuleOp::create(mlir::UnknownLoc::get(shown.getContext()));
    mlir::IRMapping copies;
    forEachSelected(shown,
                    [&](mlir::Operation &op) { excerpt->push_back(compat::clone(&op, copies)); });
    shown = *excerpt;
  }

  protocol::PrintedIr printed;
  mlir::AsmState::LocationMap lines;
  // Passes may have made far more of the text, and the time limit goes by its size.
  constexpr std::size_t bytesPerOp = 100;
  std::size_t bytes = extent.size();
  shown->walk([&](mlir::Operation *) { bytes += bytesPerOp; });
  const auto printWith = [&](mlir::OpPrintingFlags flags) {
    return snapshot.guard({"printing", subject.fingerprint + prints++, bytes}, [&] {
      mlir::AsmState state(shown, flags.assumeVerified(), withOrigins ? &lines : nullptr,
                           workspace ? &workspace->resources : nullptr);
      llvm::raw_string_ostream stream(printed.text);
      shown->print(stream, state);
      stream << '\n';
    });
  };
  // An op's own printer may trust more than its verifier checks.
  if (const auto stepFailure = printWith({})) {
    const bool isLost = printWith(mlir::OpPrintingFlags().printGenericOpForm()).has_value();
    diagnostics.push_back(describe(
        {.severity = isLost ? mlir::DiagnosticSeverity::Error : mlir::DiagnosticSeverity::Warning,
         .text = stepFailure->message + (isLost ? "" : ", so the IR is shown in generic form")},
        "print"));
  }
  if (workspace && llvm::StringRef(printed.text).rtrim().ends_with("#-}"))
    workspace->hasResources = true;
  for (const auto &[op, place] : lines)
    if (const auto origin = subject.origins.find(op->getLoc()); origin && spans[*origin] != extent)
      printed.origins.push_back({place.first - 1, snapshot.range(spans[*origin])});
  std::ranges::sort(printed.origins, {}, &protocol::LineOrigin::line);
  return printed;
}

} // namespace irlens::pipeline
