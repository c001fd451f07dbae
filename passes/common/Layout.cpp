#include "passes/common/Layout.h"

#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/DerivedTypes.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/Error.h"
#include "llvm/TargetParser/Triple.h"

namespace irlens::passes {
namespace {

// Sizes and offsets only grow with alignments and with the size of a pointer. So those on any
// target lie between those of two layouts, with the least and the most that any of LLVM's has.
constexpr llvm::StringLiteral loosestScalars =
    "p:16:8-i16:8-i32:8-i64:8-i128:8-f16:8-f32:8-f64:8-f80:8-f128:8";
/// An imported layout leaves out the types that have their natural alignment in LLVM by default.
constexpr llvm::StringLiteral loosestUnlisted = "p:16:8-i64:32-f64:32-f80:32-f128:32";
constexpr llvm::StringLiteral loosestVectors = "-v16:8-v24:8-v32:8-v48:8-v64:8-v96:8-v128:8-v192:8"
                                               "-v256:8-v512:8-v1024:8-v2048:8-v4096:8-v8192:8";
constexpr llvm::StringLiteral tightest = "p:256:256-i64:64-i128:128-f80:128";

/// Beyond this, LLVM's own count of bits could overflow.
constexpr std::uint64_t largestType = std::uint64_t{1} << 52;

/// An entry of `dlti.dl_spec` in LLVM's spelling; empty if it is not about a scalar or a pointer.
std::string spell(mlir::DataLayoutEntryInterface entry) {
  const auto type = llvm::dyn_cast_if_present<mlir::Type>(entry.getKey());
  const auto values = llvm::dyn_cast<mlir::DenseIntElementsAttr>(entry.getValue());
  if (!type || !values || values.empty())
    return {};
  const auto number = [&](std::size_t at) {
    return ":" + std::to_string(values.getValues<llvm::APInt>()[at].getLimitedValue());
  };
  if (const auto pointer = llvm::dyn_cast<mlir::LLVM::LLVMPointerType>(type);
      pointer && values.size() > 1)
    return "-p" + std::to_string(pointer.getAddressSpace()) + number(0) + number(1);
  if (!type.isSignlessIntOrFloat())
    return {};
  return (type.isInteger() ? "-i" : "-f") + std::to_string(type.getIntOrFloatBitWidth()) +
         number(0);
}

/// `dlti.dl_spec` has no place for the alignment of vectors, which on some targets is not natural.
bool alignsVectorsNaturally(mlir::Operation *module) {
  const auto name = module->getAttrOfType<mlir::StringAttr>("llvm.target_triple");
  if (!name)
    return false;
  const llvm::Triple triple(name.str());
  return triple.isX86() || triple.isAArch64() || triple.isRISCV() || triple.isNVPTX() ||
         triple.isAMDGPU() || triple.isWasm();
}

/// The loosest and the tightest layout that the module allows. As in `mlir-translate`, the string
/// comes first, and nothing is inherited from a module further out.
std::array<std::string, 2> boundingLayouts(mlir::Operation *module) {
  if (const auto given = module->getAttrOfType<mlir::StringAttr>("llvm.data_layout");
      given && !given.empty())
    return {given.str(), given.str()};
  std::string listed;
  auto scope = llvm::dyn_cast<mlir::DataLayoutOpInterface>(module);
  mlir::DataLayoutSpecInterface spec =
      scope ? scope.getDataLayoutSpec()
            : module->getAttrOfType<mlir::DataLayoutSpecInterface>("dlti.dl_spec");
  if (spec)
    for (const mlir::DataLayoutEntryInterface entry : spec.getEntries())
      listed += spell(entry);
  if (listed.empty())
    return {(loosestScalars + loosestVectors).str(), (tightest + "-i256:256").str()};
  return {(loosestUnlisted + (alignsVectorsNaturally(module) ? "" : loosestVectors) + listed).str(),
          (tightest + listed).str()};
}

} // namespace

struct Layout::Impl {
  /// Null if the type has no fixed size.
  llvm::Type *translate(mlir::Type type) {
    // A struct that contains itself finds the null.
    if (const auto [entry, isNew] = types.try_emplace(type); !isNew || bounds.size() != 2)
      return entry->second;
    llvm::Type *translated = build(type);
    return types[type] = translated;
  }

  llvm::Type *build(mlir::Type type) {
    if (const auto integer = llvm::dyn_cast<mlir::IntegerType>(type))
      return integer.getWidth() == 0 || integer.getWidth() > llvm::IntegerType::MAX_INT_BITS
                 ? nullptr
                 : llvm::IntegerType::get(context, integer.getWidth());
    if (llvm::isa<mlir::BFloat16Type, mlir::Float16Type, mlir::Float32Type, mlir::Float64Type,
                  mlir::Float80Type, mlir::Float128Type>(type))
      return llvm::Type::getFloatingPointTy(context,
                                            llvm::cast<mlir::FloatType>(type).getFloatSemantics());
    if (const auto pointer = llvm::dyn_cast<mlir::LLVM::LLVMPointerType>(type))
      return llvm::PointerType::get(context, pointer.getAddressSpace());
    if (const auto vector = llvm::dyn_cast<mlir::VectorType>(type)) {
      llvm::Type *element = translate(vector.getElementType());
      const bool isPlain = element && vector.getRank() == 1 && !vector.isScalable() &&
                           llvm::isUInt<24>(vector.getDimSize(0));
      return isPlain ? llvm::FixedVectorType::get(element, vector.getDimSize(0)) : nullptr;
    }
    if (const auto array = llvm::dyn_cast<mlir::LLVM::LLVMArrayType>(type)) {
      llvm::Type *element = translate(array.getElementType());
      return element &&
                     llvm::SaturatingMultiply(mostOf(element), array.getNumElements()) < largestType
                 ? llvm::ArrayType::get(element, array.getNumElements())
                 : nullptr;
    }
    const auto record = llvm::dyn_cast<mlir::LLVM::LLVMStructType>(type);
    if (!record || record.isOpaque())
      return nullptr;
    llvm::SmallVector<llvm::Type *> fields;
    std::uint64_t total = 0;
    for (const mlir::Type field : record.getBody())
      if (!fields.emplace_back(translate(field)) || (total += mostOf(fields.back())) > largestType)
        return nullptr;
    return llvm::StructType::get(context, fields, record.isPacked());
  }

  std::uint64_t mostOf(llvm::Type *type) { return bounds[1].getTypeAllocSize(type); }

  template <typename Measure>
  std::optional<Bytes> measure(mlir::Type type, Measure measureOne) {
    llvm::Type *translated = translate(type);
    if (!translated)
      return std::nullopt;
    const std::uint64_t first = measureOne(bounds[0], translated);
    const std::uint64_t second = measureOne(bounds[1], translated);
    return Bytes{std::min(first, second), std::max(first, second)};
  }

  llvm::LLVMContext context;
  /// Fewer than two if LLVM rejects the module's layout.
  llvm::SmallVector<llvm::DataLayout, 2> bounds;
  llvm::DenseMap<mlir::Type, llvm::Type *> types;
};

Layout::Layout(mlir::Operation *module) : impl(std::make_unique<Impl>()) {
  for (const std::string &spelling : boundingLayouts(module))
    if (auto parsed = llvm::expectedToOptional(llvm::DataLayout::parse(spelling)))
      impl->bounds.push_back(*parsed);
}

Layout::~Layout() = default;

Layout &Layout::around(Program &program, mlir::Operation *op) {
  struct Layouts {
    llvm::DenseMap<mlir::DictionaryAttr, std::unique_ptr<Layout>> byAttributes;
  };
  while (op->getParentOp() && !op->hasTrait<mlir::OpTrait::SymbolTable>())
    op = op->getParentOp();
  std::unique_ptr<Layout> &layout =
      program.caches().get<Layouts>(DependsOn::owner()).byAttributes[op->getRawDictionaryAttrs()];
  if (!layout)
    layout = std::make_unique<Layout>(op);
  return *layout;
}

std::optional<Bytes> Layout::strideOf(mlir::Type type) {
  return impl->measure(type, [](const llvm::DataLayout &layout, llvm::Type *translated) {
    return layout.getTypeAllocSize(translated);
  });
}

std::optional<Bytes> Layout::accessOf(mlir::Type type) {
  return impl->measure(type, [](const llvm::DataLayout &layout, llvm::Type *translated) {
    return layout.getTypeStoreSize(translated);
  });
}

std::optional<Bytes> Layout::offsetOf(mlir::Type record, unsigned field) {
  return impl->measure(record, [field](const llvm::DataLayout &layout, llvm::Type *translated) {
    return layout.getStructLayout(llvm::cast<llvm::StructType>(translated))
        ->getElementOffset(field);
  });
}

} // namespace irlens::passes
