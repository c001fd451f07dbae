#include "server/ir/foreign/InliningProbes.h"

#include "passes/common/Names.h"
#include "passes/inlining/Refusal.h"
#include "server/compiler/Listing.h"
#include "server/ir/ModuleTree.h"
#include "server/ir/foreign/ForeignOps.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

namespace irlens::ir {
namespace {

using mlir::Operation;
using Code = passes::inlining::Refusal::Code;

class Prober {
public:
  Prober(passes::Program &program, compiler::Compiler &compiler,
         const std::function<bool()> &proceed, Operation *call, Operation *callee, Operation *exit)
      : answers(program.caches().get<Answers>(passes::DependsOn::owner()).byText),
        compiler(compiler), proceed(proceed), call(call), callee(callee), exit(exit),
        builder(call->getContext()) {}

  /// `content` may be null. Nothing if the compiler does not take the text.
  std::optional<bool> keepsCallOf(Operation *content) {
    const std::string text = write(content);
    const auto [answer, isNew] = answers.try_emplace(text);
    if (!isNew)
      return answer->second;
    const compiler::Output output =
        compiler.run({.text = text, .passes = "inline", .proceed = proceed});
    if (output.succeeded())
      answer->second = llvm::any_of(compiler::Listing(output.ir).ops, [&](const auto &op) {
        return llvm::StringRef(op.name) == call->getName().getStringRef();
      });
    return answer->second;
  }

private:
  struct Answers {
    llvm::StringMap<std::optional<bool>> byText;
  };

  /// Like `model`, but for its operands, its results and what describes those.
  Operation *imitate(Operation *model, mlir::ValueRange operands, mlir::TypeRange results) {
    mlir::OperationState state(builder.getUnknownLoc(), model->getName());
    state.addOperands(operands);
    state.addTypes(results);
    state.addAttributes(model->getRawDictionaryAttrs().getValue());
    state.propertiesAttr = model->getPropertiesAsAttribute();
    for (unsigned region = 0; region < model->getNumRegions(); ++region)
      state.addRegion()->emplaceBlock();
    Operation *made = builder.create(state);
    made->removeAttr("arg_attrs");
    made->removeAttr("res_attrs");
    return made;
  }

  mlir::ValueRange startFunction(Operation *module, const char *name, mlir::FunctionType type) {
    builder.setInsertionPointToEnd(&module->getRegion(0).front());
    auto function = llvm::cast<mlir::FunctionOpInterface>(imitate(callee, {}, {}));
    function.setFunctionTypeAttr(mlir::TypeAttr::get(type));
    mlir::SymbolTable::setSymbolName(function, name);
    function->removeAttr(mlir::SymbolTable::getVisibilityAttrName());
    for (const mlir::Type input : type.getInputs())
      function.front().addArgument(input, builder.getUnknownLoc());
    builder.setInsertionPointToEnd(&function.front());
    return function.getArguments();
  }

  std::string write(Operation *content) {
    llvm::SetVector<mlir::Value> inputs;
    if (content)
      content->walk([&](Operation *op) {
        for (mlir::Value operand : op->getOperands())
          if (!content->isAncestor(operand.getParentRegion()->getParentOp()))
            inputs.insert(operand);
      });
    const mlir::FunctionType type = builder.getFunctionType(
        mlir::ValueRange(inputs.getArrayRef()).getTypes(),
        content ? mlir::TypeRange(content->getResultTypes()) : mlir::TypeRange());
    builder.clearInsertionPoint();
    const mlir::OwningOpRef<Operation *> module =
        imitate(callee->getParentOfType<mlir::ModuleOp>(), {}, {});
    mlir::IRMapping mapping;
    mapping.map(inputs, startFunction(*module, "callee", type));
    imitate(exit, content ? builder.clone(*content, mapping)->getResults() : mlir::ValueRange(),
            {});

    Operation *like = imitate(call, startFunction(*module, "caller", type), type.getResults());
    like->setAttr(calleeAttribute(call)->getName(),
                  mlir::FlatSymbolRefAttr::get(builder.getContext(), "callee"));
    imitate(exit, like->getResults(), {});

    std::string text;
    llvm::raw_string_ostream stream(text);
    module.get()->print(stream, mlir::OpPrintingFlags().printGenericOpForm().useLocalScope());
    return text;
  }

  llvm::StringMap<std::optional<bool>> &answers;
  compiler::Compiler &compiler;
  const std::function<bool()> &proceed;
  Operation *call;
  Operation *callee;
  /// One of the callee's returns.
  Operation *exit;
  mlir::OpBuilder builder;
};

/// The attribute that forbids inlining; empty if there is none.
llvm::StringRef vetoOn(Operation *op) {
  for (const llvm::StringRef name : {"no_inline", "noinline"})
    if (const mlir::Attribute value = op->getAttr(name))
      if (const auto flag = llvm::dyn_cast<mlir::BoolAttr>(value); !flag || flag.getValue())
        return name;
  return {};
}

passes::Reason whyNeverInlined(const std::string &compiler, Operation *call, Operation *callee) {
  for (Operation *op : {call, callee})
    if (const llvm::StringRef veto = vetoOn(op); !veto.empty())
      return {Code::callIllegal,
              llvm::formatv("{0} has the '{1}' attribute. Remove it to allow inlining.",
                            op == call ? "The call" : passes::mention(symbolName(callee)), veto),
              op};
  const llvm::StringRef kind = call->getName().getStringRef();
  const std::string fact =
      llvm::formatv("{0} keeps such a '{1}' even if the callee is empty", compiler, kind);
  // The interface of `func` objects to nothing else.
  if (kind == "func.call")
    return {Code::noInlinerInterface,
            fact + ": it has no inliner interface for the 'func' dialect." +
                (compiler.starts_with("jaxlib") ? " XLA inlines calls later." : ""),
            call};
  return {Code::callIllegal, fact + ": the call's dialect does not allow it.", callee};
}

} // namespace

std::optional<passes::Reason> findObjection(passes::Program &program, compiler::Compiler &compiler,
                                            const std::function<bool()> &proceed, Operation *call,
                                            Operation *callee) {
  constexpr std::size_t mostKinds = 64;
  auto function = llvm::dyn_cast_if_present<mlir::FunctionOpInterface>(callee);
  if (!function || !llvm::isa<mlir::FunctionType>(function.getFunctionType()) ||
      !calleeAttribute(call))
    return std::nullopt;
  const auto body = llvm::make_pointer_range(function.getFunctionBody().getOps());
  const auto exit =
      llvm::find_if(body, [](Operation *op) { return op->hasTrait<mlir::OpTrait::ReturnLike>(); });
  if (exit == body.end())
    return std::nullopt;
  Prober prober(program, compiler, proceed, call, callee, *exit);
  const std::optional<bool> keepsAny = prober.keepsCallOf(nullptr);
  if (keepsAny != false)
    return keepsAny ? std::optional(whyNeverInlined(compiler.name(), call, callee)) : std::nullopt;

  llvm::StringSet<> tried;
  Operation *illegal = nullptr;
  // Innermost first, so that a loop is not blamed for what is in it.
  function.getFunctionBody().walk([&](Operation *op) {
    if (!illegal && tried.size() < mostKinds && !op->hasTrait<mlir::OpTrait::IsTerminator>() &&
        !llvm::isa<mlir::CallOpInterface>(op) &&
        tried.insert(op->getName().getStringRef()).second && prober.keepsCallOf(op) == true)
      illegal = op;
  });
  if (!illegal)
    return std::nullopt;
  return passes::Reason{
      Code::opIllegal,
      llvm::formatv("{0} holds '{1}', and {2} does not inline a function that has "
                    "one.",
                    passes::mention(symbolName(callee)), illegal->getName().getStringRef(),
                    compiler.name()),
      illegal};
}

} // namespace irlens::ir
