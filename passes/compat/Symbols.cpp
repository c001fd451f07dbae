#include "passes/compat/Symbols.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/Config/llvm-config.h"

namespace irlens::compat {
namespace {

using mlir::Operation;

#if LLVM_VERSION_MAJOR >= 21

class Tables : public mlir::SymbolTableCollection {
public:
  Tables(Operation *, FindSymbol find) : find(find) {}

  using SymbolTableCollection::lookupSymbolIn;
  Operation *lookupSymbolIn(Operation *table, mlir::StringAttr name) override {
    return find(table, name);
  }

private:
  FindSymbol find;
};

#else

// Here the collection has no virtual methods, so its private tables are filled ahead with what the
// op names. An explicit instantiation is the one place where C++ lets a private member be named.
auto &tablesOf(mlir::SymbolTableCollection &collection);
auto &ownerOf(mlir::SymbolTable &table);
auto &entriesOf(mlir::SymbolTable &table);

template <auto tables, auto owner, auto entries>
struct PrivateMembers {
  friend auto &tablesOf(mlir::SymbolTableCollection &collection) { return collection.*tables; }
  friend auto &ownerOf(mlir::SymbolTable &table) { return table.*owner; }
  friend auto &entriesOf(mlir::SymbolTable &table) { return table.*entries; }
};
template struct PrivateMembers<&mlir::SymbolTableCollection::symbolTables,
                               &mlir::SymbolTable::symbolTableOp, &mlir::SymbolTable::symbolTable>;

class Tables : public mlir::SymbolTableCollection {
public:
  Tables(Operation *user, FindSymbol find)
      : find(find), empty(mlir::ModuleOp::create(user->getLoc())) {
    for (const mlir::NamedAttribute attribute : user->getAttrDictionary()) {
      if (const auto name = llvm::dyn_cast<mlir::StringAttr>(attribute.getValue()))
        addFrom(user, mlir::SymbolRefAttr::get(name));
      attribute.getValue().walk<mlir::WalkOrder::PreOrder>([&](mlir::SymbolRefAttr name) {
        addFrom(user, name);
        return mlir::WalkResult::skip();
      });
    }
  }

private:
  /// Most ops look in the nearest table, and some in one further out.
  void addFrom(Operation *user, mlir::SymbolRefAttr name) {
    for (Operation *table = user; table != nullptr; table = table->getParentOp()) {
      Operation *found = add(table, name.getRootReference());
      if (found == nullptr)
        continue;
      for (const mlir::FlatSymbolRefAttr inner : name.getNestedReferences())
        found = add(found, inner.getAttr());
      return;
    }
  }

  Operation *add(Operation *owner, mlir::StringAttr name) {
    if (owner == nullptr || !owner->hasTrait<mlir::OpTrait::SymbolTable>())
      return nullptr;
    std::unique_ptr<mlir::SymbolTable> &table = tablesOf(*this)[owner];
    if (!table) {
      table = std::make_unique<mlir::SymbolTable>(*empty);
      ownerOf(*table) = owner;
    }
    return entriesOf(*table)[name] = find(owner, name);
  }

  FindSymbol find;
  mlir::OwningOpRef<mlir::ModuleOp> empty;
};

#endif

} // namespace

bool hasSymbolName(Operation *op) {
  const llvm::StringRef key = mlir::SymbolTable::getSymbolAttrName();
  const auto properties =
      llvm::dyn_cast_if_present<mlir::DictionaryAttr>(op->getPropertiesAsAttribute());
  return (properties && properties.contains(key)) || op->getDiscardableAttr(key);
}

bool usesSymbols(Operation *op) {
#if LLVM_VERSION_MAJOR >= 22
  for (const mlir::NamedAttribute attribute : op->getRawDictionaryAttrs())
    if (llvm::isa<mlir::SymbolUserAttrInterface>(attribute.getValue()))
      return true;
#endif
  return llvm::isa<mlir::SymbolUserOpInterface>(op);
}

mlir::LogicalResult verifySymbolUses(Operation *op, FindSymbol find) {
  Tables tables(op, find);
  if (auto user = llvm::dyn_cast<mlir::SymbolUserOpInterface>(op);
      user && mlir::failed(user.verifySymbolUses(tables)))
    return mlir::failure();
#if LLVM_VERSION_MAJOR >= 22
  for (const mlir::NamedAttribute attribute : op->getDiscardableAttrs())
    if (const auto user = llvm::dyn_cast<mlir::SymbolUserAttrInterface>(attribute.getValue());
        user && mlir::failed(user.verifySymbolUses(op, tables)))
      return mlir::failure();
#endif
  return mlir::success();
}

} // namespace irlens::compat
