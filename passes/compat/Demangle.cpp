#include "passes/compat/Demangle.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Demangle/ItaniumDemangle.h"
#include "llvm/Support/Allocator.h"

#include <tuple>

namespace irlens::compat {
namespace {

namespace itanium = llvm::itanium_demangle;

constexpr std::size_t mostNodesPrinted = 500;

#if LLVM_VERSION_MAJOR >= 21

class NamePrinter final : public itanium::OutputBuffer {
public:
  explicit NamePrinter(NameLength length) : isFull(length == NameLength::full) {}
  NamePrinter(const NamePrinter &) = delete;
  NamePrinter &operator=(const NamePrinter &) = delete;
  ~NamePrinter() override { std::free(getBuffer()); }

  void printLeft(const itanium::Node &node) override {
    if (++nodes > mostNodesPrinted)
      return;
    if (!isFull && node.getKind() == itanium::Node::KTemplateArgs)
      *this += "<...>";
    else if (!isFull && node.getKind() == itanium::Node::KAbiTagAttr)
      static_cast<const itanium::AbiTagAttr &>(node).Base->print(*this);
    else if (!isFull && node.getKind() == itanium::Node::KFunctionEncoding)
      static_cast<const itanium::FunctionEncoding &>(node).getName()->print(*this);
    else
      OutputBuffer::printLeft(node);
  }

  void printRight(const itanium::Node &node) override {
    if (isWhole() && (isFull || node.getKind() != itanium::Node::KFunctionEncoding))
      OutputBuffer::printRight(node);
  }

  bool isWhole() const { return nodes <= mostNodesPrinted; }

private:
  bool isFull;
  std::size_t nodes = 0;
};

std::optional<std::string> demangle(const std::string &mangled, NameLength length) {
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(mangled.c_str()))
    return std::nullopt;
  NamePrinter name(length);
  const char *printed = demangler.finishDemangle(&name);
  return name.isWhole() ? std::optional<std::string>(printed) : std::nullopt;
}

#else

/// This printer has no hooks, so the parser is made to build a tree of only what is to be shown.
template <bool isBrief>
class Nodes {
public:
  template <typename T, typename... Fields>
  itanium::Node *makeNode(Fields &&...fields) {
    if constexpr (isBrief && std::is_same_v<T, itanium::TemplateArgs>)
      return makeNode<itanium::NameType>("<...>");
    else if constexpr (isBrief && std::is_same_v<T, itanium::AbiTagAttr>)
      return std::get<0>(std::tie(fields...));
    else if constexpr (isBrief && std::is_same_v<T, itanium::FunctionEncoding>)
      return std::get<1>(std::tie(fields...));
    else
      return new (memory.Allocate<T>()) T(std::forward<Fields>(fields)...);
  }
  void *allocateNodeArray(std::size_t size) { return memory.Allocate<itanium::Node *>(size); }

private:
  llvm::BumpPtrAllocator memory;
};

/// Counts the nodes that printing would visit, and stops once they are too many.
struct NodeCounter {
  template <typename T>
  void operator()(const T *node) {
    if constexpr (std::is_same_v<T, itanium::ForwardTemplateReference>) {
      add(node->Ref);
    } else if constexpr (std::is_same_v<T, itanium::ParameterPackExpansion>) {
      // Each level of expansion multiplies the output.
      if (std::exchange(isInExpansion, true))
        nodes += mostNodesPrinted;
      add(node->getChild());
      isInExpansion = false;
    } else {
      node->match([&](auto... fields) { (add(fields), ...); });
    }
  }

  template <typename Field>
  void add(Field field) {
    if constexpr (std::is_same_v<Field, itanium::NodeArray>) {
      for (const itanium::Node *element : field)
        add(element);
    } else if constexpr (std::is_convertible_v<Field, const itanium::Node *>) {
      if (field != nullptr && ++nodes <= mostNodesPrinted)
        field->visit(std::ref(*this));
    }
  }

  std::size_t nodes = 0;
  bool isInExpansion = false;
};

template <bool isBrief>
std::optional<std::string> print(const std::string &mangled) {
  itanium::ManglingParser<Nodes<isBrief>> parser(mangled.data(), mangled.data() + mangled.size());
  const itanium::Node *root = parser.parse();
  NodeCounter counter;
  counter.add(root);
  if (root == nullptr || counter.nodes > mostNodesPrinted)
    return std::nullopt;
  itanium::OutputBuffer buffer;
  root->print(buffer);
  std::string name{std::string_view(buffer)};
  std::free(buffer.getBuffer());
  return name;
}

std::optional<std::string> demangle(const std::string &mangled, NameLength length) {
  return length == NameLength::brief ? print<true>(mangled) : print<false>(mangled);
}

#endif

} // namespace

std::optional<std::string> demangleItanium(const std::string &mangled, NameLength length) {
  return demangle(mangled, length);
}

} // namespace irlens::compat
