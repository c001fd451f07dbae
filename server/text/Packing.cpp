#include "server/text/Packing.h"

namespace irlens::text {
namespace {

/// All that the cutter fills in.
template <typename SomePiece, typename Visit>
void forEachField(SomePiece &piece, Visit visit) {
  [&](auto &...fields) {
    (visit(fields), ...);
  }(piece.text, piece.extent, piece.shape, piece.head, piece.nameOffset, piece.nameSize,
    piece.nesting, piece.hasParseScopedNames, piece.symbols, piece.aliases, piece.definitions,
    piece.dialectUses, piece.reach, piece.plainBody);
}

template <typename T>
void write(std::string &out, const T &value) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    out.append(reinterpret_cast<const char *>(&value), sizeof(value));
  } else {
    write(out, static_cast<std::uint32_t>(value.size()));
    out.append(reinterpret_cast<const char *>(value.data()), std::span(value).size_bytes());
  }
}

template <typename T>
void read(std::string_view &in, T &value) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    in.remove_prefix(in.copy(reinterpret_cast<char *>(&value), sizeof(value)));
  } else {
    std::uint32_t size = 0;
    read(in, size);
    value.resize(size);
    in.remove_prefix(
        in.copy(reinterpret_cast<char *>(value.data()), std::span(value).size_bytes()));
  }
}

} // namespace

std::string packSome(Pieces &pieces) {
  constexpr std::size_t packetBytes = 48 << 10;
  std::string packet;
  packet.reserve(2 * packetBytes);
  for (; !pieces.empty() && packet.size() < packetBytes; pieces = pieces.subspan(1)) {
    // Growing would copy a huge text a second time.
    if (const std::size_t bytes = pieces.front()->text.size(); bytes > packetBytes)
      packet.reserve(packet.size() + bytes + (bytes / 2));
    forEachField(*pieces.front(), [&](const auto &field) { write(packet, field); });
  }
  return packet;
}

void unpack(std::string_view packet, std::vector<std::unique_ptr<Piece>> &pieces) {
  while (!packet.empty())
    forEachField(*pieces.emplace_back(std::make_unique<Piece>()),
                 [&](auto &field) { read(packet, field); });
}

} // namespace irlens::text
