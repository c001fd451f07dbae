/// How results are kept. Each says what it depends on, and only this file compares the stamps.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace irlens::passes {

class Program;

/// What a result was made from. The result holds for as long as it is asked for with an equal one.
class DependsOn {
public:
  /// Only the owner of the cache: a unit, a context or a document. The result dies with that.
  static DependsOn owner() { return {}; }
  /// The owner and the inputs that `key` is a hash of. The result outlives edits that leave those.
  static DependsOn inputs(std::uint64_t key);
  /// Anything in the program, so any edit ends the result. `key` covers further inputs.
  static DependsOn program(const Program &program, std::uint64_t key = 0);

  bool operator==(const DependsOn &) const = default;

private:
  std::optional<std::uint64_t> revision;
  std::optional<std::uint64_t> key;
};

/// Room for one result. A new result takes the place, and the address, of the one before.
template <typename T>
class Cached {
public:
  /// Null unless there is a result that holds.
  T *find(const DependsOn &now) { return value && madeFrom == now ? &*value : nullptr; }
  T &set(const DependsOn &now, T result) {
    madeFrom = now;
    return value.emplace(std::move(result));
  }
  /// The result that holds, or else a default-constructed one that `fill` completes in place.
  template <typename Fill>
  T &get(const DependsOn &now, Fill &&fill) {
    if (T *known = find(now))
      return *known;
    madeFrom = now;
    T &made = value.emplace();
    std::forward<Fill>(fill)(made);
    return made;
  }
  /// For a result that its users fill as they go.
  T &get(const DependsOn &now) {
    return get(now, [](T &) {});
  }

private:
  DependsOn madeFrom;
  std::optional<T> value;
};

/// One `Cached` for each type, so that an analysis can keep results beside what they describe.
class Caches {
public:
  template <typename T>
  T *find(const DependsOn &now) {
    return slot<T>().find(now);
  }
  template <typename T>
  T &set(const DependsOn &now, T result) {
    return slot<T>().set(now, std::move(result));
  }
  template <typename T, typename... Fill>
  T &get(const DependsOn &now, Fill &&...fill) {
    return slot<T>().get(now, std::forward<Fill>(fill)...);
  }

private:
  template <typename T>
  Cached<T> &slot() {
    for (const auto &[type, value] : slots)
      if (type == &tag<T>)
        return *static_cast<Cached<T> *>(value.get());
    auto value = std::make_shared<Cached<T>>();
    slots.emplace_back(&tag<T>, value);
    return *value;
  }

  /// Its address tells the type, as LLVM may be built without RTTI.
  template <typename T>
  static inline char tag = 0;

  std::vector<std::pair<const char *, std::shared_ptr<void>>> slots;
};

/// `DependsOn::inputs` for a result whose inputs are costly to look at, such as the results of
/// other units. They are checked again on demand, and once they pass, not before the next edit.
class CheckedInputs {
public:
  /// Notes that the result has just been made.
  void record(const Program &program, const DependsOn &inputs);
  /// Whether the result was made or checked since the last edit.
  bool areCurrent(const Program &program) const;
  /// Whether the result holds: `inputs` are as recorded, and then `restHolds()` for those that only
  /// the result itself can list.
  template <typename Check>
  bool recheck(const Program &program, const DependsOn &inputs, Check &&restHolds) {
    if (madeFrom != inputs || (!areCurrent(program) && !std::forward<Check>(restHolds)()))
      return false;
    record(program, inputs);
    return true;
  }
  /// For dropping results that nobody asks for any more.
  bool wereCheckedSince(std::uint64_t revision) const { return checkedAt >= revision; }

private:
  std::optional<DependsOn> madeFrom;
  std::optional<std::uint64_t> checkedAt;
};

} // namespace irlens::passes
