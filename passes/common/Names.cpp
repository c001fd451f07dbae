#include "passes/common/Names.h"

#include "passes/common/Clip.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/Demangle/ItaniumDemangle.h"

namespace irlens::passes {
namespace {

namespace itanium = llvm::itanium_demangle;

/// The demangler recurses once for each level of a name.
constexpr std::size_t longestMangled = 4096;
constexpr std::size_t longestMentioned = 80;
constexpr std::size_t mostNodesPrinted = 500;

class ShortName final : public itanium::OutputBuffer {
public:
  ShortName() = default;
  ShortName(const ShortName &) = delete;
  ShortName &operator=(const ShortName &) = delete;
  ~ShortName() override { std::free(getBuffer()); }

  void printLeft(const itanium::Node &node) override {
    if (++nodes > mostNodesPrinted)
      return;
    if (node.getKind() == itanium::Node::KTemplateArgs)
      *this += "<...>";
    else if (node.getKind() == itanium::Node::KAbiTagAttr)
      static_cast<const itanium::AbiTagAttr &>(node).Base->print(*this);
    else if (node.getKind() == itanium::Node::KFunctionEncoding)
      static_cast<const itanium::FunctionEncoding &>(node).getName()->print(*this);
    else
      OutputBuffer::printLeft(node);
  }

  void printRight(const itanium::Node &node) override {
    if (isWhole() && node.getKind() != itanium::Node::KFunctionEncoding)
      OutputBuffer::printRight(node);
  }

  bool isWhole() const { return nodes <= mostNodesPrinted; }

private:
  std::size_t nodes = 0;
};

} // namespace

std::optional<std::string> demangledName(llvm::StringRef symbol) {
  if (!symbol.starts_with("_Z") || symbol.size() > longestMangled)
    return std::nullopt;
  // The demangler's nodes point into this.
  const std::string mangled = symbol.str();
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(mangled.c_str()))
    return std::nullopt;
  ShortName name;
  const char *printed = demangler.finishDemangle(&name);
  return name.isWhole() ? std::optional<std::string>(printed) : std::nullopt;
}

std::string mention(llvm::StringRef symbol) {
  const std::optional<std::string> name = demangledName(symbol);
  if (!name)
    return "@" + clip(symbol, longestMentioned);
  if (name->size() <= longestMentioned)
    return "'" + *name + "'";
  // A qualified name is told from others by its end.
  return "'..." + name->substr(characterStart(*name, name->size() - longestMentioned)) + "'";
}

} // namespace irlens::passes
