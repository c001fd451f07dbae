#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace irlens::diff {

using Hash = std::uint64_t;

inline Hash hashOf(std::string_view text) { return std::hash<std::string_view>()(text); }

inline Hash mix(Hash first, Hash second) {
  const Hash mixed = ((first ^ (first >> 29)) * 0x9E3779B97F4A7C15) + second + 1;
  return (mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93;
}

/// A polynomial hash of a run of tokens. Runs can be joined, so a use of an alias hashes as its
/// definition would in its place, without being expanded.
struct RunHash {
  Hash value = 0;
  Hash power = 1;

  void add(const RunHash &run) {
    value = reduce((static_cast<__uint128_t>(value) * run.power) + run.value);
    power = reduce(static_cast<__uint128_t>(power) * run.power);
  }
  void add(std::string_view token) {
    add({(token.size() == 1 ? mix(0, token[0]) : hashOf(token)) >> 4, 0x0B3C5D7E9F1A2B47});
  }

private:
  static Hash reduce(__uint128_t number) {
    constexpr Hash prime = (Hash{1} << 61) - 1;
    const Hash sum = (static_cast<Hash>(number) & prime) + static_cast<Hash>(number >> 61);
    return sum >= prime ? sum - prime : sum;
  }
};

/// Where its place leaves no choice, a dialect's attribute or type is printed without its name, as
/// `<1>` for `#a.b<1>`. An alias has the name, though, and a function's dump has no aliases while
/// its module's has. So names are hashed apart, and count only between runs that have as many.
struct NameHash {
  RunHash hash;
  std::uint64_t count = 0;

  void add(const NameHash &names) {
    if (names.count > 0)
      hash.add(names.hash);
    count += names.count;
  }
  bool agreeWith(const NameHash &other) const {
    return count != other.count || hash.value == other.hash.value;
  }
};

struct Meaning {
  RunHash tokens;
  NameHash names;
};

} // namespace irlens::diff
