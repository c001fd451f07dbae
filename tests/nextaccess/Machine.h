/// The memory of a running random program, which reports every touch of it.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

namespace irlens::test {

/// Each op that touches memory has a number, written on it as `{n = ...}`.
using OpNumber = int;
/// The external function, and the caller of the program.
constexpr OpNumber outsider = -1;

enum class Touching : std::uint8_t { read, write, free };

/// Is told what a run does. Objects are numbered from 0 in each run.
class Witness {
public:
  virtual ~Witness() = default;
  virtual void touches(OpNumber op, Touching how, int object) = 0;
  virtual void readsValueOf(OpNumber store) = 0;
  /// The op has made all of its touches.
  virtual void completes() = 0;
  /// Nothing will touch the object again.
  virtual void ends(int object) = 0;
};

/// A number, or an address.
struct Datum {
  std::uint64_t number = 0;
  int object = -1;
};

/// Thrown where a run uses dead memory or takes too long. What it did until then stands.
struct Abandoned {};

class Machine {
public:
  static constexpr std::size_t objectSize = 8;
  /// The first objects are the globals: two arrays, and a variable that holds an address.
  static constexpr int globalCount = 3;

  explicit Machine(Witness &witness) : witness(witness), objects(globalCount) {}

  Datum allocate(bool onHeap) {
    objects.push_back({.onHeap = onHeap});
    return {0, static_cast<int>(objects.size()) - 1};
  }

  Datum read(OpNumber op, Datum address, std::size_t count = 1) {
    for (Element &element : touch(op, Touching::read, address, count))
      if (element.writer != outsider)
        witness.readsValueOf(element.writer);
    return objects[address.object].elements[address.number].datum;
  }

  void write(OpNumber op, Datum address, std::size_t count = 1, Datum datum = {}) {
    for (Element &element : touch(op, Touching::write, address, count))
      element = {datum, op};
  }

  void free(OpNumber op, Datum address) {
    if (address.object < 0 || !objects[address.object].onHeap)
      throw Abandoned();
    touch(op, Touching::free, address, 0);
    objects[address.object].isAlive = false;
  }

  void endLifeOf(int object) { objects[object].isAlive = false; }

  /// Outside code keeps `address`. It reads some of what it can reach, as `choice` says.
  void runOutside(Datum address, std::uint64_t choice) {
    kept.push_back(address.object);
    kept.push_back(objects[globalCount - 1].elements.front().datum.object);
    for (const int object : kept) {
      if (object >= 0 && objects[object].isAlive && (choice & 1) != 0)
        read(outsider, {0, object}, objectSize);
      choice = std::rotr(choice, 1);
    }
    witness.completes();
  }

  void finish() {
    for (std::size_t object = 0; object < objects.size(); ++object)
      witness.ends(static_cast<int>(object));
  }

  void step() {
    if (--fuel < 0)
      throw Abandoned();
  }

  Witness &witness;

private:
  struct Element {
    Datum datum;
    OpNumber writer = outsider;
  };
  struct Object {
    bool onHeap = false;
    bool isAlive = true;
    std::array<Element, objectSize> elements;
  };

  std::span<Element> touch(OpNumber op, Touching how, Datum address, std::size_t count) {
    if (address.object < 0 || !objects[address.object].isAlive)
      throw Abandoned();
    witness.touches(op, how, address.object);
    return std::span(objects[address.object].elements).subspan(address.number, count);
  }

  std::deque<Object> objects;
  std::vector<int> kept = {0, 1, 2};
  int fuel = 600;
};

} // namespace irlens::test
