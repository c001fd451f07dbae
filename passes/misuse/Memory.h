#pragma once

#include "passes/misuse/Datum.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/IntrusiveRefCntPtr.h"

#include <array>
#include <variant>

namespace irlens::passes::misuse {

struct Frame;

/// One run of an op.
struct Visit {
  mlir::Operation *op = nullptr;
  const Frame *frame = nullptr;
};

/// A part of an object, in bytes or in packed indices.
struct Extent {
  bool overlaps(const Extent &other) const { return begin < other.end && other.begin < end; }
  bool operator==(const Extent &) const = default;

  std::int64_t begin = 0;
  std::int64_t end = 0;
  /// Null unless it holds exactly one value of this type.
  mlir::Type type;
};

/// A part that may have been written.
struct Cell {
  Extent extent;
  Datum datum;
};

struct Object {
  enum class Life : std::uint8_t { live, freed, unsure };

  bool isUnwritten() const { return !isWrittenAnywhere && cells.empty(); }

  Life life = Life::live;
  /// Addresses that are not followed may name it.
  bool isShared = true;
  /// There may be contents outside of the cells.
  bool isWrittenAnywhere = true;
  /// The cells of a shared object hold only while the memory has this epoch.
  std::uint32_t epoch = 0;
  Visit freedAt;
  llvm::SmallVector<Cell, 1> cells;
};

/// What joins could not keep.
struct Loss {
  /// The objects whose address was given up.
  llvm::DenseSet<ObjectId> addresses;
  /// Whether an object is freed.
  bool ofFrees = false;
  /// That nothing has written an object.
  bool ofWrites = false;
  /// The address of an object that nothing has written.
  bool ofUnwrittenObjects = false;
  /// The objects that had to be looked at.
  std::size_t work = 0;
};

/// The state of all objects on some paths. A copy shares all that neither side changes, so a branch
/// costs only what its arms do.
class Memory {
public:
  const Object &operator[](ObjectId object) const;
  void allocate(ObjectId object, bool isWritten);
  void free(ObjectId object, Visit site);
  /// The object may have been freed.
  void doubt(ObjectId object);
  /// The address, and all that it leads to, gets out of sight.
  void share(const Datum &address);
  /// Something may have written to any shared object.
  void clobber();

  /// Nothing is known of an access without an extent. Gives nothing if no cell has the value.
  std::optional<Datum> read(ObjectId object, const std::optional<Extent> &extent);
  /// `epochs` counts the epochs of the run.
  void write(ObjectId object, const std::optional<Extent> &extent, const Datum &datum,
             std::uint32_t &epochs);
  /// Notes what a read of a shared object gave, for the next to give the same.
  void remember(ObjectId object, const Cell &cell, std::uint32_t &epochs);

  /// Makes this hold for the paths of `other` too. It holds for those of `joined` already, so only
  /// the difference from that is looked at. True if anything changed, in objects before `newest`.
  bool join(const Memory &other, const Memory &joined, ObjectId newest, Loss &loss);
  /// The same for one value. True if it changed.
  bool join(Datum &mine, const Datum &other, Loss &loss);

  /// Nothing has written to memory that was there before the run.
  bool isPristine = true;
  /// Each write so far is known to be to an allocation, or to a certain argument.
  bool isIntact = false;
  bool knowsSharedMemory() const { return isPristine || isIntact || epoch != 0; }

private:
  static constexpr unsigned bitsPerLevel = 3;
  struct Node;
  using Link = llvm::IntrusiveRefCntPtr<Node>;
  using Children = std::array<Link, 1U << bitsPerLevel>;
  /// A tree over the digits of an object's number, with the objects as its leaves.
  struct Node : llvm::RefCountedBase<Node> {
    std::variant<Children, Object> contents;
  };

  static unsigned digitOf(ObjectId object, unsigned level);
  /// Makes a node that no other memory shares.
  template <typename Contents>
  static Contents &own(Link &link);
  Node *find(ObjectId object) const;
  Link &leafOf(ObjectId object);
  Object &edit(ObjectId object);
  llvm::ArrayRef<Cell> cellsOf(const Object &object) const;
  void addLevel();
  void lose(const Datum &address, Loss &loss);
  static void differences(const Node *left, const Node *right, unsigned level, ObjectId prefix,
                          llvm::SmallVectorImpl<ObjectId> &found);

  Link root;
  unsigned levels = 1;
  /// 0 while nothing is known of the contents of shared objects.
  std::uint32_t epoch = 0;
};

} // namespace irlens::passes::misuse
