#include "server/features/fixes/InlineSafety.h"

#include "passes/common/Attributes.h"
#include "passes/common/Foreign.h"
#include "passes/escape/Links.h"
#include "passes/inlining/Legality.h"

#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/StringExtras.h"

#include <map>

namespace irlens::fixes {
namespace {

using llvm::StringRef;
using mlir::Attribute;
using mlir::Operation;
using mlir::LLVM::CConv;
using mlir::LLVM::Linkage;
using mlir::LLVM::TailCallKind;

/// Spaces part the names of `list`. A final `*` in one matches any ending.
bool isAmong(StringRef name, StringRef list) {
  return llvm::any_of(llvm::split(list, ' '), [&](StringRef entry) {
    return entry.consume_back("*") ? name.starts_with(entry) : name == entry;
  });
}

/// Of a function: its name, place and interface, hints, and promises that a copy may drop.
constexpr StringRef neutralAttributes =
    "sym_name sym_visibility function_type arg_attrs res_attrs linkage dso_local CConv comdat "
    "visibility_ unnamed_addr alignment function_entry_count memory_effects frame_pointer "
    "uwtable_kind tune_cpu prefer_vector_width always_inline inline_hint no_unwind will_return "
    "llvm.emit_c_interface alwaysinline inlinehint cold hot minsize optsize mustprogress "
    "nocallback nofree norecurse noreturn nosync nounwind willreturn speculatable nonlazybind "
    "allocsize allockind alloc-family frame-pointer tune-cpu uwtable";
/// Of a function: how its code is compiled, so caller and callee must agree.
constexpr StringRef sharedAttributes =
    "target_cpu target_features target-cpu target-features min-legal-vector-width section "
    "convergent vscale_range reciprocal_estimates no_infs_fp_math no_nans_fp_math "
    "no_signed_zeros_fp_math denormal_fp_math denormal_fp_math_f32 fp_contract no-trapping-math "
    "unsafe-fp-math approx-func-fp-math null_pointer_is_valid no-builtin* noimplicitfloat "
    "noredzone ssp sspreq sspstrong stack-protector-buffer-size probe-stack sanitize_*";
/// Of a caller: they do not bear on the ops that it gains.
constexpr StringRef callerAttributes = "no_inline noinline optimize_none optnone personality "
                                       "gpu.kernel nvvm.kernel rocdl.kernel workgroup_attributions";
constexpr StringRef callAttributes =
    "callee arg_attrs res_attrs operandSegmentSizes op_bundle_sizes CConv TailCallKind "
    "fastmathFlags memory_effects convergent no_unwind will_return always_inline inline_hint";
/// Of an argument or a result: promises, and ways to pass it that leave the value as it is.
constexpr StringRef valueAttributes =
    "llvm.align llvm.allocalign llvm.allocptr llvm.dead_on_return llvm.dead_on_unwind "
    "llvm.dereferenceable llvm.dereferenceable_or_null llvm.inreg llvm.noalias llvm.nocapture "
    "llvm.nofpclass llvm.nofree llvm.nonnull llvm.noundef llvm.range llvm.readnone llvm.readonly "
    "llvm.returned llvm.signext llvm.sret llvm.writable llvm.writeonly llvm.zeroext";

/// Their ops mean the same in any function.
constexpr StringRef plainDialects =
    "affine arith cf complex func index linalg math memref scf tensor tosa ub vector";
/// The LLVM ops with effects of which that is true too.
constexpr StringRef plainOps =
    "llvm.alloca llvm.atomicrmw llvm.br llvm.call llvm.cmpxchg llvm.cond_br llvm.fence llvm.load "
    "llvm.return llvm.store llvm.switch llvm.unreachable llvm.va_arg llvm.intr.assume "
    "llvm.intr.dbg.* llvm.intr.debugtrap llvm.intr.expect* llvm.intr.lifetime.* llvm.intr.masked.* "
    "llvm.intr.mem* llvm.intr.prefetch llvm.intr.threadlocal.address llvm.intr.trap "
    "llvm.intr.ubsantrap llvm.intr.vacopy llvm.intr.vaend";
/// Ops that may declare no effect, and yet depend on the function that they are in.
constexpr StringRef boundOps =
    "llvm.blockaddress llvm.blocktag llvm.call_intrinsic llvm.indirectbr llvm.inline_asm "
    "llvm.intr.coro.* llvm.intr.eh.* llvm.intr.experimental.* llvm.intr.is.constant";
/// Each copy of a body would need new ones of these.
constexpr StringRef scopedAttributes = "access_groups alias_scopes noalias_scopes op_bundle_tags";
/// Functions that act on their caller's frame, whether or not they are declared so.
constexpr StringRef frameFunctions =
    "llvm.* setjmp _setjmp sigsetjmp __sigsetjmp savectx getcontext swapcontext vfork";

/// An empty list says nothing, and is left out. LLVM's `passthrough` is taken apart.
std::map<StringRef, Attribute> attributesOf(Operation *op) {
  std::map<StringRef, Attribute> found;
  for (const mlir::NamedAttribute named : passes::allAttributesOf(op)) {
    const auto list = llvm::dyn_cast<mlir::ArrayAttr>(named.getValue());
    if (!list || (!list.empty() && named.getName() != "passthrough")) {
      found[named.getName()] = named.getValue();
      continue;
    }
    for (const Attribute entry : list) {
      const auto pair = llvm::dyn_cast<mlir::ArrayAttr>(entry);
      const auto key = llvm::dyn_cast<mlir::StringAttr>(pair && !pair.empty() ? pair[0] : entry);
      found[key ? key.getValue() : "passthrough"] = pair && pair.size() == 2 ? pair[1] : entry;
    }
  }
  return found;
}

/// Nothing if the function has an attribute that is neither shared, neutral nor in `alsoKnown`.
std::optional<std::map<StringRef, Attribute>> settingsOf(Operation *function, StringRef alsoKnown) {
  std::map<StringRef, Attribute> settings;
  for (const auto &[name, value] : attributesOf(function)) {
    // Only vectors of more than 256 bits are passed in another way for it.
    const auto text = llvm::dyn_cast<mlir::StringAttr>(value);
    if (unsigned bits = 0; name == "min-legal-vector-width" && text &&
                           !text.getValue().getAsInteger(10, bits) && bits <= 256)
      continue;
    if (isAmong(name, sharedAttributes))
      settings[name] = value;
    else if (!isAmong(name, neutralAttributes) && !isAmong(name, alsoKnown))
      return std::nullopt;
  }
  return settings;
}

Linkage linkageOf(Operation *function) {
  const auto linkage = function->getAttrOfType<mlir::LLVM::LinkageAttr>("linkage");
  return linkage ? linkage.getLinkage() : Linkage::External;
}

TailCallKind tailKindOf(Operation *op) {
  const auto kind = op->getAttrOfType<mlir::LLVM::TailCallKindAttr>("TailCallKind");
  return kind ? kind.getTailCallKind() : TailCallKind::None;
}

/// Other conventions guarantee tail calls, or give registers a meaning.
bool hasPlainConvention(Operation *op) {
  const auto convention = op->getAttrOfType<mlir::LLVM::CConvAttr>("CConv");
  return !convention ||
         llvm::is_contained({CConv::C, CConv::Fast, CConv::Cold}, convention.getCallingConv());
}

bool passesValuesPlainly(Operation *op) {
  for (const StringRef name : {"arg_attrs", "res_attrs"})
    if (const auto values = op->getAttrOfType<mlir::ArrayAttr>(name))
      for (const Attribute value : values) {
        const auto attributes = llvm::dyn_cast<mlir::DictionaryAttr>(value);
        if (!attributes || !llvm::all_of(attributes, [](mlir::NamedAttribute named) {
              return isAmong(named.getName(), valueAttributes);
            }))
          return false;
      }
  return hasPlainConvention(op) && tailKindOf(op) != TailCallKind::MustTail;
}

/// Whether the module's flags say that it may become a shared library. No symbol leads to them,
/// so they are found in the text.
bool mayBeSharedLibrary(Snapshot &snapshot, Operation *op) {
  const text::Chunk &chunk = *snapshot.source.pieceAt(snapshot.span(op).begin).unit->chunk;
  return llvm::any_of(chunk.units, [](const text::Unit *unit) {
    const StringRef text = StringRef(unit->first().text).drop_front(unit->first().head);
    return text.ltrim('"').starts_with("llvm.module_flags") &&
           (text.contains("PIC Level") || text.contains("SemanticInterposition"));
  });
}

/// Whether a linker or a loader may put another body in the place of this one.
bool isReplaceable(Snapshot &snapshot, Operation *callee) {
  if (linkageOf(callee) != Linkage::External)
    return passes::access::hasReplaceableLinkage(callee);
  const auto visibility = callee->getAttrOfType<mlir::IntegerAttr>("visibility_");
  const bool isPreemptible =
      visibility && visibility.getValue().isZero() && !callee->hasAttr("dso_local");
  return callee->hasAttr("comdat") || (isPreemptible && mayBeSharedLibrary(snapshot, callee));
}

bool isCopyableCall(passes::Program &program, Operation *op) {
  if (tailKindOf(op) == TailCallKind::MustTail || (isTailCall(op) && !hasPlainConvention(op)))
    return false;
  const mlir::SymbolRefAttr name = passes::inlining::calleeNameOf(op);
  if (!name)
    return true;
  Operation *target = program.lookup(op, name).op;
  return target && !isAmong(name.getLeafReference(), frameFunctions) &&
         llvm::none_of(llvm::make_first_range(attributesOf(target)), [](StringRef attribute) {
           return isAmong(attribute, "returns_twice noduplicate");
         });
}

bool isCopyable(passes::Program &program, Operation *op) {
  const StringRef name = op->getName().getStringRef();
  if (!passes::isDefined(op) || llvm::isa<mlir::SymbolOpInterface>(op) || isAmong(name, boundOps))
    return false;
  for (const auto &[attribute, value] : attributesOf(op)) {
    const bool isOwn = op->getInherentAttr(attribute).has_value() ||
                       llvm::is_contained(op->getName().getAttributeNames(), attribute);
    if (isOwn ? isAmong(attribute, scopedAttributes)
              : !isAmong(attribute, "linalg.memoized_indexing_maps"))
      return false;
  }
  if (llvm::isa<mlir::CallOpInterface>(op) && !isCopyableCall(program, op))
    return false;
  return isAmong(op->getName().getDialectNamespace(), plainDialects) || isAmong(name, plainOps) ||
         mlir::isMemoryEffectFree(op);
}

bool hasBackwardBranch(mlir::Region &body) {
  llvm::SmallPtrSet<mlir::Block *, 16> above;
  return llvm::any_of(body, [&](mlir::Block &block) {
    above.insert(&block);
    return llvm::any_of(block.getSuccessors(),
                        [&](mlir::Block *next) { return above.contains(next); });
  });
}

} // namespace

bool isTailCall(Operation *op) { return tailKindOf(op) == TailCallKind::Tail; }

bool keepsMeaningInCaller(Snapshot &snapshot, mlir::CallOpInterface call, Operation *caller,
                          Operation *callee) {
  // The symbols that the body names must lead to the same ops from its new place.
  if (mlir::SymbolTable::getNearestSymbolTable(call) != callee->getParentOp())
    return false;
  // The ops of a graph region have no order.
  if (mlir::mayBeGraphRegion(*call->getParentRegion()))
    return false;
  const auto settings = settingsOf(callee, /*alsoKnown=*/"");
  if (!settings || settings != settingsOf(caller, callerAttributes) ||
      !llvm::all_of(llvm::make_first_range(attributesOf(call)),
                    [](StringRef name) { return isAmong(name, callAttributes); }) ||
      !passesValuesPlainly(call) || !passesValuesPlainly(callee) || isReplaceable(snapshot, callee))
    return false;

  // A loop that never ends is undefined in a function that must make progress.
  mlir::Region &body = *llvm::cast<mlir::CallableOpInterface>(callee).getCallableRegion();
  if (attributesOf(caller).contains("mustprogress") &&
      !attributesOf(callee).contains("mustprogress") && hasBackwardBranch(body))
    return false;
  passes::Program &program = snapshot.program(call);
  const auto check = [&](Operation *op) {
    return isCopyable(program, op) ? mlir::WalkResult::advance() : mlir::WalkResult::interrupt();
  };
  return !body.walk(check).wasInterrupted();
}

} // namespace irlens::fixes
