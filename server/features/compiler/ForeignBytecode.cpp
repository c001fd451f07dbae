/// Only a dialect knows how its attributes and properties are encoded, so bytecode with dialects
/// that irlens lacks is printed by the user's compiler.

#include "server/features/MethodTable.h"
#include "server/features/compiler/Routes.h"
#include "server/features/editor/Bytecode.h"
#include "server/ir/Snapshot.h"
#include "server/ir/foreign/Answers.h"
#include "server/ir/foreign/DialectUse.h"

#include "llvm/ADT/StringRef.h"

#include <bit>

namespace irlens {
namespace {

using llvm::StringRef;

/// Past the end, it reads zeros and empty strings.
struct Cursor {
  StringRef take(std::uint64_t size) {
    const StringRef taken = rest.take_front(size);
    rest = rest.substr(size);
    return taken;
  }

  std::uint8_t byte() { return rest.empty() ? 0 : take(1).bytes_begin()[0]; }

  /// The zeros at the low end of the first byte say how many more bytes there are.
  std::uint64_t number() {
    const std::uint8_t first = byte();
    const int more = std::countr_zero(first);
    std::uint64_t value = first >> (more + 1);
    for (int index = 0, shift = std::max(7 - more, 0); index < more; ++index, shift += 8)
      value |= std::uint64_t{byte()} << shift;
    return value;
  }

  /// Gives its kind and its contents.
  std::pair<std::uint8_t, StringRef> section() {
    constexpr std::uint8_t isAligned = 0x80;
    const std::uint8_t kind = byte();
    const std::uint64_t size = number();
    if ((kind & isAligned) != 0)
      if (const std::uint64_t alignment = number(); alignment != 0)
        take((alignment - (static_cast<std::uint64_t>(rest.data() - start) % alignment)) %
             alignment);
    return {kind & ~isAligned, take(size)};
  }

  StringRef rest;
  const char *start = nullptr;
};

/// The sizes come first, from the last string's to the first's. Each string ends in a zero.
std::vector<StringRef> stringsIn(Cursor cursor) {
  std::vector<StringRef> strings(std::min<std::uint64_t>(cursor.number(), cursor.rest.size()));
  StringRef data = cursor.rest;
  for (StringRef &string : llvm::reverse(strings)) {
    string = data.take_back(cursor.number());
    data = data.drop_back(string.size());
    string = string.rtrim('\0');
  }
  return strings;
}

/// MLIR's reader has no way to list them, and is not run outside the sandbox.
compiler::Dialects dialectsIn(StringRef bytecode) {
  constexpr std::uint8_t stringSection = 0;
  constexpr std::uint8_t dialectSection = 1;
  Cursor file{bytecode.substr(4), bytecode.begin()};
  const bool hasVersions = file.number() >= 1;
  const std::size_t producerSize = file.rest.find('\0');
  file.take(producerSize);
  file.byte();
  std::map<std::uint8_t, Cursor> sections;
  while (!file.rest.empty()) {
    const auto [kind, contents] = file.section();
    sections[kind] = {contents, file.start};
  }
  const std::vector<StringRef> strings = stringsIn(sections[stringSection]);
  Cursor &list = sections[dialectSection];
  compiler::Dialects dialects;
  for (std::uint64_t left = list.number(); left > 0 && !list.rest.empty(); --left) {
    const std::uint64_t entry = list.number();
    if (const std::uint64_t name = hasVersions ? entry >> 1 : entry; name < strings.size())
      dialects.emplace(strings[name]);
    if (hasVersions && (entry & 1) != 0)
      list.section();
  }
  return dialects;
}

/// Gives no output where the bytecode is not for a compiler.
protocol::Expected<protocol::ConversionResult> print(Snapshot &snapshot,
                                                     const protocol::Nothing & /*params*/) {
  const std::string bytes = snapshot.source.text();
  compiler::Dialects unknown = dialectsIn(bytes);
  std::erase_if(unknown, [&](const std::string &dialect) {
    return !ir::isUnknownDialect(dialect, snapshot.registry());
  });
  compiler::Compiler *compiler = unknown.empty() ? nullptr : ir::compilerWith(snapshot, unknown);
  if (!compiler)
    return protocol::ConversionResult();
  compiler::Output output = compiler->run({bytes, "", compiler::Form::custom, /*sandboxed=*/true,
                                           [&] { return snapshot.checkpoint(0, 1); }});
  if (output.succeeded())
    return protocol::ConversionResult{std::move(output.ir)};
  const compiler::PrintedMessage *error = output.firstError();
  return protocol::Error{
      protocol::ErrorCode::requestFailed,
      "reading bytecode failed: " +
          (error ? compiler->name() + " reports: " + error->text : output.failure)};
}

} // namespace

void addForeignBytecode(MethodTable &methods) {
  methods.addPart(printForeignBytecodeMethod, print, Sandboxing::never);
}

} // namespace irlens
