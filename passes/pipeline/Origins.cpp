#include "passes/pipeline/Origins.h"

#include "passes/pipeline/Digest.h"

#include "mlir/IR/OpDefinition.h"

namespace irlens::passes::pipeline {

void Origins::add(mlir::Operation *op) {
  const std::size_t origin = numbers.size();
  const mlir::LocationAttr location = op->getLoc();
  // Passes read debug info from locations, so one that is unique already stays as it is.
  if (llvm::isa<mlir::UnknownLoc>(location) || !numbers.try_emplace(location, origin).second) {
    op->setLoc(mlir::OpaqueLoc::get(origin, mlir::TypeID::get<std::size_t>(), location));
    numbers.try_emplace(mlir::LocationAttr(op->getLoc()), origin);
    hasWrapped = true;
  }
}

void Origins::unwrapInAttributes(mlir::Operation *root) const {
  if (!hasWrapped)
    return;
  mlir::AttrTypeReplacer replacer;
  replacer.addReplacement(
      [](mlir::Type type) { return std::pair(type, mlir::WalkResult::skip()); });
  replacer.addReplacement([](mlir::OpaqueLoc location) -> mlir::Attribute {
    const bool isOurs = location.getUnderlyingTypeID() == mlir::TypeID::get<std::size_t>();
    return isOurs ? mlir::LocationAttr(location.getFallbackLocation()) : location;
  });
  // Replacing interns a dictionary for every op, and is seldom needed.
  bool isNeeded = false;
  forEachAttribute(root, [&](mlir::Attribute attribute) {
    isNeeded = isNeeded || replacer.replace(attribute) != attribute;
  });
  if (isNeeded)
    replacer.recursivelyReplaceElementsIn(root);
}

bool Origins::anyOrigin(mlir::Location location, llvm::function_ref<bool(std::size_t)> test) const {
  if (const auto known = numbers.find(mlir::LocationAttr(location)); known != numbers.end())
    return test(known->second);
  const auto inside = [&](mlir::Location part) { return anyOrigin(part, test); };
  if (const auto call = llvm::dyn_cast<mlir::CallSiteLoc>(location))
    return inside(call.getCallee()) || inside(call.getCaller());
  if (const auto fused = llvm::dyn_cast<mlir::FusedLoc>(location))
    return llvm::any_of(fused.getLocations(), inside);
  if (const auto named = llvm::dyn_cast<mlir::NameLoc>(location))
    return inside(named.getChildLoc());
  return false;
}

std::optional<std::size_t> Origins::find(mlir::Location location) const {
  std::optional<std::size_t> first;
  anyOrigin(location, [&](std::size_t origin) { return (first = origin).has_value(); });
  return first;
}

bool Origins::derivesFrom(mlir::Location location, std::size_t origin) const {
  return anyOrigin(location, [&](std::size_t other) { return other == origin; });
}

void Origins::restoreDropped(mlir::Operation *root) {
  const auto before = std::exchange(constants, decltype(constants)());
  root->walk([&](mlir::Operation *op) {
    if (!op->hasTrait<mlir::OpTrait::ConstantLike>())
      return;
    const mlir::DictionaryAttr attributes = op->getAttrDictionary();
    const Constant earlier = before.lookup(op);
    if (llvm::isa<mlir::UnknownLoc>(op->getLoc()) && earlier.attributes == attributes)
      op->setLoc(earlier.location);
    constants[op] = {attributes, op->getLoc()};
  });
}

} // namespace irlens::passes::pipeline
