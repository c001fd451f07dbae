#include "passes/pipeline/Plan.h"

#include "passes/pipeline/Flags.h"

#include "mlir/IR/OpDefinition.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

#include "llvm/ADT/StringExtras.h"

namespace irlens::passes::pipeline {
namespace {

constexpr llvm::StringLiteral topAnchor = "builtin.module";
constexpr llvm::StringLiteral anyAnchor = "any";
constexpr std::size_t deepestNesting = 64;

/// MLIR keeps these methods for its own pass manager, which cannot stop between two passes.
struct PassAccess : mlir::Pass {
  static std::unique_ptr<mlir::Pass> copy(const mlir::Pass &pass) {
    return (pass.*&PassAccess::clone)();
  }
  static bool accepts(const mlir::Pass &pass, mlir::RegisteredOperationName name) {
    bool (mlir::Pass::*const test)(mlir::RegisteredOperationName) const =
        &PassAccess::canScheduleOn;
    return (pass.*test)(name);
  }
};

llvm::Error problem(const llvm::Twine &message) { return llvm::createStringError(message); }

/// Takes `{...}` from the front of `text`, and gives what was inside.
std::optional<std::string> takeOptions(llvm::StringRef &text) {
  int open = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    open += static_cast<int>(text[i] == '{') - static_cast<int>(text[i] == '}');
    if (open == 0) {
      std::string options = text.slice(1, i).str();
      text = text.substr(i + 1).ltrim();
      return options;
    }
  }
  return std::nullopt;
}

std::string textOf(mlir::Pass &pass) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  pass.printAsTextualPipeline(stream);
  return text;
}

/// A named pipeline may hold nested pass managers, which have no name but their text.
std::string nameOf(mlir::Pass &pass) {
  if (!pass.getArgument().empty())
    return pass.getArgument().str();
  llvm::Expected<PipelineOutline> nested = outline(textOf(pass));
  if (!nested) {
    llvm::consumeError(nested.takeError());
    return pass.getName().str();
  }
  return llvm::join(llvm::map_range(nested->elements, [](const Element &e) { return e.name; }),
                    ",");
}

const mlir::PassRegistryEntry *lookup(llvm::StringRef name) {
  registerPasses();
  if (const mlir::PassRegistryEntry *pipeline = mlir::PassPipelineInfo::lookup(name))
    return pipeline;
  return mlir::PassInfo::lookup(name);
}

llvm::Error expand(const Element &element, mlir::OpPassManager &passes) {
  const mlir::PassRegistryEntry *entry = lookup(element.name);
  if (!entry)
    return problem("'" + element.name + "' is not a registered pass or pipeline");
  std::string why;
  if (mlir::succeeded(entry->addToPipeline(passes, element.options, [&](const llvm::Twine &text) {
        why += ": " + llvm::StringRef(text.str()).trim().str();
        return mlir::failure();
      })))
    return llvm::Error::success();
  return problem("'" + element.name + "' does not take the options {" + element.options + "}" +
                 why);
}

} // namespace

std::string Element::anchorPath() const {
  std::string path = topAnchor.str();
  for (const Anchor &anchor : anchors)
    path += '/' + anchor.name;
  return path;
}

std::string Element::alone() const {
  std::string text = topAnchor.str() + '(';
  for (const Anchor &anchor : anchors)
    text += anchor.name + '(';
  text += options.empty() ? name : name + '{' + options + '}';
  return text + std::string(anchors.size() + 1, ')');
}

llvm::Expected<PipelineOutline> outline(llvm::StringRef pasted) {
  const std::string pipeline = pipelineOfPasted(pasted);
  llvm::StringRef text = pipeline;
  PipelineOutline result;
  std::vector<Anchor> open;
  unsigned nestings = 0;
  unsigned outermost = 0;
  std::string firstName;
  for (text = text.trim(); !text.empty();) {
    const std::size_t end = text.find_first_of(",(){");
    Element element{open, text.substr(0, end).trim().str(), {}};
    text = text.substr(end);
    outermost += open.empty() ? 1 : 0;
    if (text.consume_front("(")) {
      if (open.size() == deepestNesting)
        return problem("the pipeline is nested more than " + llvm::Twine(deepestNesting) + " deep");
      if (outermost == 1 && open.empty())
        firstName = element.name;
      open.push_back({element.name, ++nestings});
      continue;
    }
    if (text.starts_with("{")) {
      const std::optional<std::string> options = takeOptions(text);
      if (!options)
        return problem("the options of '" + element.name + "' lack a closing '}'");
      element.options = *options;
    }
    if (!element.name.empty())
      result.elements.push_back(std::move(element));
    for (; text.consume_front(")"); text = text.ltrim()) {
      if (open.empty())
        return problem("the pipeline has a ')' that closes nothing");
      open.pop_back();
    }
    if (!text.empty() && !text.consume_front(","))
      return problem("expected ',' in the pipeline before '" + text.take_front(20) + "'");
  }
  if (!open.empty())
    return problem("'" + open.back().name + "(' lacks a closing ')'");
  result.anchored = outermost == 1 && (firstName == topAnchor || firstName == anyAnchor);
  if (result.anchored)
    for (Element &element : result.elements)
      element.anchors.erase(element.anchors.begin());
  return result;
}

void registerPasses() {
  [[maybe_unused]] static const bool registered = (mlir::registerAllPasses(), true);
}

bool isRegistered(llvm::StringRef name) { return lookup(name) != nullptr; }

void printRegistered() {
  registerPasses();
  mlir::printRegisteredPasses();
}

std::unique_ptr<mlir::Pass> Plan::Step::instantiate() const { return PassAccess::copy(*pass); }

llvm::Expected<Plan> Plan::parse(llvm::StringRef text) {
  llvm::Expected<PipelineOutline> written = outline(text);
  if (!written)
    return written.takeError();
  Plan plan{text.str(), {}};
  for (const Element &element : written->elements) {
    mlir::OpPassManager passes;
    if (llvm::Error error = expand(element, passes))
      return error;
    const llvm::StringRef anchor =
        element.anchors.empty() ? llvm::StringRef(topAnchor) : element.anchors.back().name;
    for (mlir::Pass &pass : passes) {
      Step step{{element.anchors, nameOf(pass), {}}, PassAccess::copy(pass)};
      const llvm::StringRef wanted = pass.getOpName().value_or(anchor);
      if (wanted != anchor && anchor != anyAnchor) {
        if (written->anchored || !element.anchors.empty())
          return problem("'" + step.name + "' runs on '" + wanted + "', not on '" + anchor +
                         "': write " + wanted + "(" + element.name + ")");
        step.anchors.push_back({wanted.str()});
      }
      const bool isWritten = passes.size() == 1 && step.name == element.name;
      step.pipeline = isWritten ? Element{step.anchors, element.name, element.options}.alone()
                                : Element{step.anchors, textOf(pass), {}}.alone();
      plan.steps.push_back(std::move(step));
    }
  }
  return plan;
}

std::size_t Plan::depth() const {
  std::size_t least = steps.empty() ? 0 : SIZE_MAX;
  for (const Step &step : steps)
    least = std::min(least, step.anchors.size());
  return least;
}

bool Plan::matches(const Anchor &anchor, mlir::Operation *op) const {
  if (anchor.name != anyAnchor)
    return op->getName().getStringRef() == anchor.name;
  const std::optional<mlir::RegisteredOperationName> name = op->getRegisteredInfo();
  if (!name || !name->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>())
    return false;
  return llvm::all_of(steps, [&](const Step &step) {
    return step.anchors.empty() || step.anchors.back().id != anchor.id ||
           PassAccess::accepts(*step.pass, *name);
  });
}

} // namespace irlens::passes::pipeline
