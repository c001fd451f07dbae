#include "server/ir/foreign/KnownAccesses.h"

#include "passes/common/Effects.h"

#include "mlir/IR/BuiltinTypes.h"

namespace irlens::ir {
namespace {

using Effect = OpTraits::Effect;
using Kind = Effect::Kind;

struct Access {
  llvm::StringRef op;
  std::optional<unsigned> reads;
  std::optional<unsigned> writes;
};

constexpr Access accesses[] = {
    {.op = "fir.load", .reads = 0},
    {.op = "fir.store", .writes = 1},
    {.op = "hlfir.assign", .reads = 0, .writes = 1},
    {.op = "tt.atomic_cas", .reads = 0, .writes = 0},
    {.op = "tt.atomic_rmw", .reads = 0, .writes = 0},
    {.op = "tt.load", .reads = 0},
    {.op = "tt.store", .writes = 0},
};

/// A volatile access, and an assignment that may reallocate or run a finaliser.
bool mayDoMore(mlir::Operation *op, llvm::StringRef name) {
  const bool isAssignment = name == "hlfir.assign";
  const auto isSpecial = [&](mlir::Type type) {
    const auto opaque = llvm::dyn_cast<mlir::OpaqueType>(type);
    const llvm::StringRef text = opaque ? opaque.getTypeData() : "";
    return text.contains("volatile") ||
           (isAssignment && (text.contains("type<") || text.contains("class<")));
  };
  return llvm::any_of(op->getOperandTypes(), isSpecial) || (isAssignment && op->hasAttr("realloc"));
}

} // namespace

void addKnownAccess(mlir::Operation *op, llvm::StringRef name, OpTraits &traits) {
  const Access *known = std::ranges::find(accesses, name, &Access::op);
  if (known == std::end(accesses) || mayDoMore(op, name))
    return;
  // Only what the compiler has said of this very op is narrowed.
  std::vector<Effect> probed{{Kind::read}};
  if (known->writes)
    probed.push_back({Kind::write});
  if (traits.effects != probed)
    return;
  std::vector<Effect> effects;
  for (const auto &[kind, number] :
       {std::pair(Kind::read, known->reads), {Kind::write, known->writes}})
    if (number && *number < op->getNumOperands() &&
        passes::isAddress(op->getOperand(*number).getType()))
      effects.push_back({kind, Effect::Target::operand, *number});
  if (!effects.empty())
    traits.effects = std::move(effects);
}

} // namespace irlens::ir
