#include "passes/common/Library.h"

#include "passes/common/Effects.h"

#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace irlens::passes {
namespace {

struct Row {
  llvm::StringLiteral name;
  unsigned arguments;
  bool frees = false;
  bool allocates = false;
  /// How many of the last arguments give the size.
  unsigned sizes = 0;
  bool isWritten = false;
};

constexpr Row rows[] = {
    {.name = "malloc", .arguments = 1, .allocates = true, .sizes = 1},
    {.name = "aligned_alloc", .arguments = 2, .allocates = true, .sizes = 1},
    {.name = "calloc", .arguments = 2, .allocates = true, .sizes = 2, .isWritten = true},
    {.name = "realloc", .arguments = 2, .frees = true, .allocates = true, .sizes = 1},
    {.name = "strdup", .arguments = 1, .allocates = true, .isWritten = true},
    {.name = "strndup", .arguments = 2, .allocates = true, .isWritten = true},
    {.name = "free", .arguments = 1, .frees = true},
    // `operator new` and `operator delete`, for objects and arrays, without and with a size.
    {.name = "_Znwm", .arguments = 1, .allocates = true, .sizes = 1},
    {.name = "_Znam", .arguments = 1, .allocates = true, .sizes = 1},
    {.name = "_ZdlPv", .arguments = 1, .frees = true},
    {.name = "_ZdaPv", .arguments = 1, .frees = true},
    {.name = "_ZdlPvm", .arguments = 2, .frees = true},
    {.name = "_ZdaPvm", .arguments = 2, .frees = true},
};

constexpr std::pair<const char *, Borrower> borrowers[] = {
    {"atof atoi atol fputs puts strdup strlen", {.touches = 1}},
    {"strcasecmp strcmp", {.touches = 3}},
    {"fwrite memcmp strncmp strndup strnlen write", {}},
    {"fprintf fread printf read snprintf", {.mayWrite = true}},
    {"sprintf", {.touches = 3, .mayWrite = true}},
    {"strcat strcpy", {.touches = 3, .mayWrite = true, .returnsFirst = true}},
    {"memset", {.touches = 1, .mayWrite = true, .returnsFirst = true, .isCounted = true}},
    {"memcpy memmove strncpy",
     {.touches = 3, .mayWrite = true, .returnsFirst = true, .isCounted = true}},
};

bool isPointer(mlir::Value value) {
  return llvm::isa<mlir::LLVM::LLVMPointerType>(value.getType());
}

} // namespace

std::optional<HeapCall> heapCallByName(mlir::Operation *op) {
  auto call = llvm::dyn_cast<mlir::CallOpInterface>(op);
  const mlir::SymbolRefAttr symbol = call ? calledSymbol(op) : nullptr;
  if (!symbol)
    return std::nullopt;
  const llvm::StringRef name = symbol.getLeafReference().getValue();
  const Row *row = llvm::find_if(rows, [&](const Row &each) { return each.name == name; });
  const mlir::OperandRange arguments = call.getArgOperands();
  if (row == std::end(rows) || arguments.size() != row->arguments ||
      (row->frees && !isPointer(arguments.front())) ||
      (row->allocates && (op->getNumResults() != 1 || !isPointer(op->getResult(0)))))
    return std::nullopt;
  return HeapCall{row->frees ? arguments.front() : mlir::Value(),
                  row->allocates ? op->getResult(0) : mlir::Value(),
                  llvm::SmallVector<mlir::Value, 2>(arguments.take_back(row->sizes)),
                  row->isWritten};
}

std::optional<HeapCall> heapCallOf(Program &program, mlir::Operation *op) {
  std::optional<HeapCall> call = heapCallByName(op);
  auto callee = llvm::dyn_cast_if_present<mlir::CallableOpInterface>(
      call ? program.lookup(op, calledSymbol(op)).op : nullptr);
  return callee && !callee.getCallableRegion() ? call : std::nullopt;
}

std::optional<Borrower> borrowerNamed(llvm::StringRef name) {
  static const llvm::StringMap<Borrower> table = [] {
    llvm::StringMap<Borrower> byName;
    for (const auto &[names, borrower] : borrowers)
      for (const llvm::StringRef each : llvm::split(names, ' '))
        byName[each] = borrower;
    return byName;
  }();
  if (name.starts_with("printMemref") && !name.starts_with("printMemrefShape"))
    return Borrower{.touches = 1};
  const auto found = table.find(name);
  return found == table.end() ? std::nullopt : std::optional(found->second);
}

std::int64_t leastResultOf(llvm::StringRef name) {
  if (name == "getpid")
    return 1;
  return llvm::is_contained({"abs", "labs", "lrand48", "rand", "random", "strlen", "strnlen"}, name)
             ? 0
             : INT64_MIN;
}

bool mayNotReturnByName(llvm::StringRef name) {
  const auto has = [&](llvm::StringRef word) { return name.contains_insensitive(word); };
  return name == "error" || name.starts_with("die") || name.ends_with_insensitive("die") ||
         llvm::any_of(std::array{"abort", "exit", "fatal", "panic", "throw", "usage"}, has);
}

bool neverReturnsByName(llvm::StringRef name) {
  return llvm::is_contained({"Exit", "abort", "assert_fail", "cxa_throw", "exit", "longjmp",
                             "pthread_exit", "quick_exit", "siglongjmp"},
                            name.ltrim('_'));
}

} // namespace irlens::passes
