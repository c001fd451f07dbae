#include "server/text/Packing.h"

namespace irlens::text {
namespace {

/// All that the cutter fills in.
template <typename SomePiece, typename Visit>
void forEachField(SomePiece &piece, Visit visit) {
  [&](auto &...fields) {
    (visit(fields), ...);
  }(piece.text, piece.shape, piece.head, piece.nameOffset, piece.nameSize, piece.nesting,
    piece.hasParseScopedNames, piece.symbols, piece.aliases, piece.definitions, piece.dialectUses,
    piece.reach, piece.plainBody);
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

std::vector<std::string> pack(std::span<const std::unique_ptr<Piece>> pieces) {
  constexpr std::size_t packetBytes = 64 << 10;
  std::vector<std::string> packets;
  std::string packet;
  for (const auto &piece : pieces) {
    forEachField(*piece, [&](const auto &field) { write(packet, field); });
    if (packet.size() >= packetBytes || piece == pieces.back()) {
      packets.push_back(packet);
      packet.clear();
    }
  }
  return packets;
}

void unpack(std::string_view packet, std::vector<std::unique_ptr<Piece>> &pieces) {
  while (!packet.empty())
    forEachField(*pieces.emplace_back(std::make_unique<Piece>()),
                 [&](auto &field) { read(packet, field); });
}

} // namespace irlens::text
