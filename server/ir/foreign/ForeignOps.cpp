#include "server/ir/foreign/ForeignOps.h"

#include "passes/common/Foreign.h"
#include "passes/compat/CallTraits.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Transforms/InliningUtils.h"

#include <map>

namespace irlens::ir {
namespace {

using mlir::Attribute;
using mlir::DictionaryAttr;
using mlir::OpaqueProperties;
using mlir::Operation;
using mlir::OperationName;
using Effect = OpTraits::Effect;

const OpTraits &traitsOf(Operation *op);

/// Such as a debugger's view of a variable.
struct OtherResource : mlir::SideEffects::Resource::Base<OtherResource> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(OtherResource)
  llvm::StringRef getName() final { return "Other"; }
};

mlir::MemoryEffects::Effect *effectOf(Effect::Kind kind) {
  const std::array<mlir::MemoryEffects::Effect *, 4> all{
      mlir::MemoryEffects::Read::get(), mlir::MemoryEffects::Write::get(),
      mlir::MemoryEffects::Allocate::get(), mlir::MemoryEffects::Free::get()};
  return all[static_cast<std::size_t>(kind)];
}

mlir::SideEffects::Resource *resourceOf(Effect::Resource resource) {
  const std::array<mlir::SideEffects::Resource *, 3> all{
      mlir::SideEffects::DefaultResource::get(),
      mlir::SideEffects::AutomaticAllocationScopeResource::get(), OtherResource::get()};
  return all[static_cast<std::size_t>(resource)];
}

/// What the models of the interfaces call. An op gets only the models that its traits ask for.
template <typename Self, template <typename> class... Traits>
class View : public mlir::Op<Self, Traits...> { // NOLINT(bugprone-crtp-constructor-accessibility)
public:
  using mlir::Op<Self, Traits...>::Op;
  static bool classof(Operation *) { return true; }

  mlir::ArrayAttr getArgAttrsAttr() { return array("arg_attrs"); }
  mlir::ArrayAttr getResAttrsAttr() { return array("res_attrs"); }
  void setArgAttrsAttr(mlir::ArrayAttr value) { (*this)->setAttr("arg_attrs", value); }
  void setResAttrsAttr(mlir::ArrayAttr value) { (*this)->setAttr("res_attrs", value); }
  Attribute removeArgAttrsAttr() { return (*this)->removeAttr("arg_attrs"); }
  Attribute removeResAttrsAttr() { return (*this)->removeAttr("res_attrs"); }

private:
  mlir::ArrayAttr array(llvm::StringRef name) {
    return (*this)->template getAttrOfType<mlir::ArrayAttr>(name);
  }
};

class AnyOp : public View<AnyOp, mlir::MemoryEffectOpInterface::Trait,
                          mlir::ConditionallySpeculatable::Trait, mlir::SymbolOpInterface::Trait,
                          mlir::RegionKindInterface::Trait> {
public:
  using View::View;

  void getEffects(llvm::SmallVectorImpl<mlir::MemoryEffects::EffectInstance> &effects) {
    Operation *op = getOperation();
    for (const Effect &effect : *traitsOf(op).effects) {
      auto *kind = effectOf(effect.kind);
      auto *resource = resourceOf(effect.resource);
      if (effect.target == Effect::Target::operand && effect.number < op->getNumOperands())
        effects.emplace_back(kind, &op->getOpOperand(effect.number), resource);
      else if (effect.target == Effect::Target::result && effect.number < op->getNumResults())
        effects.emplace_back(kind, op->getOpResult(effect.number), resource);
      else
        effects.emplace_back(kind, resource);
    }
  }

  static mlir::Speculation::Speculatability getSpeculatability() {
    return mlir::Speculation::Speculatable;
  }

  static mlir::RegionKind getRegionKind(unsigned) { return mlir::RegionKind::Graph; }
  static bool hasSSADominance(unsigned) { return false; }
};

class CallOp : public View<CallOp, mlir::CallOpInterface::Trait> {
public:
  using View::View;

  mlir::CallInterfaceCallable getCallableForCallee() {
    if (const auto callee = calleeAttribute(*this))
      return llvm::cast<mlir::SymbolRefAttr>(callee->getValue());
    return (*this)->getOperand(0);
  }
  void setCalleeFromCallable(mlir::CallInterfaceCallable callee) {
    if (const auto old = calleeAttribute(*this))
      (*this)->setAttr(old->getName(), llvm::cast<mlir::SymbolRefAttr>(callee));
    else
      (*this)->setOperand(0, llvm::cast<mlir::Value>(callee));
  }
  mlir::OperandRange getArgOperands() { return getArgOperandsMutable(); }
  mlir::MutableOperandRange getArgOperandsMutable() {
    const unsigned first = calleeAttribute(*this) ? 0 : 1;
    return {*this, first, (*this)->getNumOperands() - first};
  }
};

class LoopOp : public View<LoopOp, mlir::LoopLikeOpInterface::Trait> {
public:
  using View::View;

  llvm::SmallVector<mlir::Region *> getLoopRegions() {
    llvm::SmallVector<mlir::Region *> regions;
    std::uint32_t bits = traitsOf(*this).loopRegions;
    for (mlir::Region &region : (*this)->getRegions()) {
      if ((bits & 1) != 0)
        regions.push_back(&region);
      bits >>= 1;
    }
    return regions;
  }
};

class FunctionOp : public View<FunctionOp, mlir::SymbolOpInterface::Trait,
                               mlir::CallableOpInterface::Trait, mlir::FunctionOpInterface::Trait> {
public:
  using View::View;

  mlir::FunctionType getFunctionType() {
    return llvm::cast<mlir::FunctionType>(
        (*this)->getAttrOfType<mlir::TypeAttr>("function_type").getValue());
  }
  void setFunctionTypeAttr(mlir::TypeAttr type) { (*this)->setAttr("function_type", type); }
  mlir::Region *getCallableRegion() { return isExternal() ? nullptr : &(*this)->getRegion(0); }
  llvm::ArrayRef<mlir::Type> getArgumentTypes() { return getFunctionType().getInputs(); }
  llvm::ArrayRef<mlir::Type> getResultTypes() { return getFunctionType().getResults(); }
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): how an op overrides.
  bool isDeclaration() { return isExternal(); }

  using View::getArgAttrsAttr;
  using View::getResAttrsAttr;
  using View::removeArgAttrsAttr;
  using View::removeResAttrsAttr;
  using View::setArgAttrsAttr;
  using View::setResAttrsAttr;
};

mlir::detail::InterfaceMap interfacesFor(const OpTraits &traits) {
  mlir::detail::InterfaceMap interfaces;
  if (traits.effects)
    interfaces.insertModels<mlir::MemoryEffectOpInterface::Model<AnyOp>>();
  if (traits.isSpeculatable)
    interfaces.insertModels<mlir::ConditionallySpeculatable::Model<AnyOp>>();
  if (traits.loopRegions != 0)
    interfaces.insertModels<mlir::LoopLikeOpInterface::Model<LoopOp>>();
  if (traits.hasGraphRegions)
    interfaces.insertModels<mlir::RegionKindInterface::Model<AnyOp>>();
  if (traits.isFunction) {
    compat::insertCallBase<FunctionOp>(interfaces);
    interfaces.insertModels<mlir::SymbolOpInterface::Model<FunctionOp>,
                            mlir::CallableOpInterface::Model<FunctionOp>,
                            mlir::FunctionOpInterface::Model<FunctionOp>>();
  } else if (traits.isSymbol) {
    interfaces.insertModels<mlir::SymbolOpInterface::Model<AnyOp>>();
  } else if (traits.isCall) {
    compat::insertCallBase<CallOp>(interfaces);
    interfaces.insertModels<mlir::CallOpInterface::Model<CallOp>>();
  }
  return interfaces;
}

/// The definition of an op. It is not in the context's table of names, so one name may have
/// several, and the parser goes on taking that name for unknown. The properties are a dictionary.
class Definition final : public OperationName::Impl {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Definition)
  Definition(llvm::StringRef opName, mlir::Dialect *owner, const OpTraits &traits)
      : Impl(opName, owner, mlir::TypeID::get<Definition>(), interfacesFor(traits)),
        traits(traits) {}

  bool hasTrait(mlir::TypeID id) override {
    namespace trait = mlir::OpTrait;
    return (traits.isCommutative && id == mlir::TypeID::get<trait::IsCommutative>()) ||
           (traits.isTerminator && id == mlir::TypeID::get<trait::IsTerminator>()) ||
           (traits.returns && id == mlir::TypeID::get<trait::ReturnLike>()) ||
           (traits.isIsolated && id == mlir::TypeID::get<trait::IsIsolatedFromAbove>()) ||
           (traits.isSymbolTable && id == mlir::TypeID::get<trait::SymbolTable>()) ||
           (traits.isFunction && id == mlir::TypeID::get<trait::AutomaticAllocationScope>()) ||
           (traits.hasEffectsOfRegions &&
            id == mlir::TypeID::get<trait::HasRecursiveMemoryEffects>()) ||
           (!traits.isFunction && id == mlir::TypeID::get<trait::NoTerminator>());
  }

  mlir::LogicalResult foldHook(Operation *, llvm::ArrayRef<Attribute>,
                               llvm::SmallVectorImpl<mlir::OpFoldResult> &) override {
    return mlir::failure();
  }
  void getCanonicalizationPatterns(mlir::RewritePatternSet &, mlir::MLIRContext *) override {}
  OperationName::ParseAssemblyFn getParseAssemblyFn() override { return {}; }
  void populateDefaultAttrs(const OperationName &, mlir::NamedAttrList &) override {}
  void printAssembly(Operation *op, mlir::OpAsmPrinter &printer, llvm::StringRef) override {
    printer.printGenericOp(op);
  }
  mlir::LogicalResult verifyInvariants(Operation *) override { return mlir::success(); }
  mlir::LogicalResult verifyRegionInvariants(Operation *) override { return mlir::success(); }
  mlir::LogicalResult verifyInherentAttrs(OperationName, mlir::NamedAttrList &,
                                          llvm::function_ref<mlir::InFlightDiagnostic()>) override {
    return mlir::success();
  }

  std::optional<Attribute> getInherentAttr(Operation *op, llvm::StringRef key) override {
    const DictionaryAttr all = in(op->getPropertiesStorage());
    const Attribute found = all ? all.get(key) : Attribute();
    return found ? std::optional(found) : std::nullopt;
  }
  void setInherentAttr(Operation *op, mlir::StringAttr key, Attribute value) override {
    DictionaryAttr &all = in(op->getPropertiesStorage());
    mlir::NamedAttrList changed(all);
    if (value)
      changed.set(key, value);
    else
      changed.erase(key);
    all = changed.getDictionary(op->getContext());
  }
  void populateInherentAttrs(Operation *op, mlir::NamedAttrList &attributes) override {
    if (const DictionaryAttr all = in(op->getPropertiesStorage()))
      attributes.append(all.getValue());
  }
  int getOpPropertyByteSize() override { return sizeof(DictionaryAttr); }
  void initProperties(OperationName, OpaqueProperties storage, OpaqueProperties from) override {
    std::construct_at(&in(storage), from ? in(from) : DictionaryAttr());
  }
  void deleteProperties(OpaqueProperties) override {}
  void populateDefaultProperties(OperationName, OpaqueProperties) override {}
  mlir::LogicalResult
  setPropertiesFromAttr(OperationName, OpaqueProperties storage, Attribute all,
                        llvm::function_ref<mlir::InFlightDiagnostic()>) override {
    in(storage) = llvm::dyn_cast_if_present<DictionaryAttr>(all);
    return mlir::success();
  }
  Attribute getPropertiesAsAttr(Operation *op) override { return in(op->getPropertiesStorage()); }
  void copyProperties(OpaqueProperties to, OpaqueProperties from) override { in(to) = in(from); }
  bool compareProperties(OpaqueProperties left, OpaqueProperties right) override {
    return in(left) == in(right);
  }
  llvm::hash_code hashProperties(OpaqueProperties storage) override {
    return llvm::hash_value(in(storage).getAsOpaquePointer());
  }

  const OpTraits traits;

private:
  static DictionaryAttr &in(OpaqueProperties storage) { return *storage.as<DictionaryAttr *>(); }
};

const OpTraits &traitsOf(Operation *op) {
  return static_cast<Definition *>(
             static_cast<OperationName::Impl *>(op->getName().getAsOpaquePointer()))
      ->traits;
}

/// Allows everything: it is the compiler that says which calls stay.
struct ForeignInlining : mlir::DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;
  bool isLegalToInline(Operation *, Operation *, bool) const override { return true; }
  bool isLegalToInline(mlir::Region *, mlir::Region *, bool, mlir::IRMapping &) const override {
    return true;
  }
  bool isLegalToInline(Operation *, mlir::Region *, bool, mlir::IRMapping &) const override {
    return true;
  }
  void handleTerminator(Operation *op, mlir::ValueRange results) const override {
    for (auto [result, value] : llvm::zip(results, op->getOperands()))
      result.replaceAllUsesWith(value);
  }
  void handleTerminator(Operation *op, mlir::Block *after) const override {
    if (!traitsOf(op).returns)
      return;
    mlir::OperationState branch(op->getLoc(), "cf.br");
    branch.addOperands(op->getOperands());
    branch.addSuccessors(after);
    mlir::OpBuilder(op).create(branch);
    op->erase();
  }
};

class ForeignDialect : public mlir::Dialect {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ForeignDialect)
  explicit ForeignDialect(mlir::MLIRContext *context)
      : Dialect(getDialectNamespace(), context, mlir::TypeID::get<ForeignDialect>()) {
    addInterfaces<ForeignInlining>();
    context->loadDialect<mlir::cf::ControlFlowDialect>();
  }
  static constexpr llvm::StringLiteral getDialectNamespace() { return passes::foreignDialect; }

  OperationName define(llvm::StringRef opName, const OpTraits &traits) {
    std::unique_ptr<Definition> &definition = definitions[{opName.str(), traits}];
    if (!definition)
      definition = std::make_unique<Definition>(opName, this, traits);
    return OperationName::getFromOpaquePointer(
        static_cast<OperationName::Impl *>(definition.get()));
  }

private:
  std::map<std::pair<std::string, OpTraits>, std::unique_ptr<Definition>> definitions;
};

} // namespace

std::optional<mlir::NamedAttribute> calleeAttribute(Operation *call) {
  std::optional<mlir::NamedAttribute> found;
  const auto properties =
      llvm::dyn_cast_if_present<DictionaryAttr>(call->getPropertiesAsAttribute());
  for (const DictionaryAttr all : {properties, call->getRawDictionaryAttrs()})
    for (const mlir::NamedAttribute attribute :
         all ? all.getValue() : llvm::ArrayRef<mlir::NamedAttribute>())
      if (llvm::isa<mlir::SymbolRefAttr>(attribute.getValue()) &&
          !attribute.getName().getValue().contains('.') &&
          (!found || attribute.getName() == "callee"))
        found = attribute;
  return found;
}

Operation *makeForeign(Operation *op, llvm::StringRef name, const OpTraits &traits) {
  mlir::MLIRContext *context = op->getContext();
  const Attribute given = op->getPropertiesAsAttribute();
  mlir::NamedAttrList inherent(llvm::dyn_cast_if_present<DictionaryAttr>(given));
  if (given && !llvm::isa<DictionaryAttr>(given))
    inherent.append("properties", given);
  // A dialect that has no properties prints all attributes alike.
  mlir::NamedAttrList discardable;
  for (const mlir::NamedAttribute attribute : op->getRawDictionaryAttrs())
    (given || attribute.getName().getValue().contains('.') ? discardable : inherent)
        .push_back(attribute);
  DictionaryAttr properties = inherent.empty() ? nullptr : inherent.getDictionary(context);

  Operation *made = Operation::create(
      op->getLoc(), context->getOrLoadDialect<ForeignDialect>()->define(name, traits),
      op->getResultTypes(), op->getOperands(), std::move(discardable), &properties,
      op->getSuccessors(), op->getNumRegions());
  for (const auto [region, old] : llvm::zip(made->getRegions(), op->getRegions()))
    region.takeBody(old);
  op->getBlock()->getOperations().insert(op->getIterator(), made);
  op->replaceAllUsesWith(made);
  op->erase();
  return made;
}

} // namespace irlens::ir
