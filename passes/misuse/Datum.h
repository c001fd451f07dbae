/// What a run knows of one value.
#pragma once

#include "mlir/IR/Value.h"

namespace irlens::passes::misuse {

/// Later objects have higher numbers. Odd ones were allocated in the run, and are distinct from all
/// others. An even one stands for whatever some address of unknown origin names.
using ObjectId = std::uint32_t;
inline bool isOwn(ObjectId object) { return object % 2 == 1; }

struct Datum {
  enum class Kind : std::uint8_t { unknown, number, null, address };

  static Datum of(std::int64_t number) { return {.kind = Kind::number, .number = number}; }
  static Datum unknown(std::uint64_t inputs) { return {.inputs = inputs}; }
  bool isNumber() const { return kind == Kind::number; }
  bool isAddress() const { return kind == Kind::address; }
  bool isSameAs(const Datum &other) const {
    return kind == other.kind && object == other.object && isStart == other.isStart &&
           number == other.number;
  }

  Kind kind = Kind::unknown;
  /// The address is the object's own, and for a memref it has the same indices.
  bool isStart = false;
  bool isNonNull = false;
  ObjectId object = 0;
  /// Sign-extended from its type, so a true `i1` is -1.
  std::int64_t number = 0;
  /// A bit for each input that would help to know it.
  std::uint64_t inputs = 0;
  /// The value that first named the object.
  mlir::Value origin;
};

} // namespace irlens::passes::misuse
