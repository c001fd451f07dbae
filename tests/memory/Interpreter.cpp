#include "tests/memory/RandomProgram.h"

#include <algorithm>
#include <deque>
#include <utility>

namespace irlens::test {
namespace {

using Kind = Statement::Kind;

struct Buffer {
  /// 0 for an argument.
  int bytes = 0;
  std::set<int> written;
  bool isFreed = false;
  std::set<int> lines;
  /// The outermost function allocated it.
  bool isOwn = false;
};

struct Call {
  std::map<int, Buffer *> names;
  bool flags[2];
  Buffer *slot = nullptr;
  bool stored = true;
  int index = 0;
};

class Interpreter {
public:
  Interpreter(const RandomProgram &program, int count, bool isNan)
      : program(program), count(count), isNan(isNan) {}

  Execution run(std::size_t function, bool first, bool second) && {
    Buffer arguments[] = {{.written = {0, 1, 2}}, {.written = {0, 1, 2}}};
    const Buffer *returned = call(function, &arguments[0], &arguments[1], first, second);
    for (const Buffer &buffer : heap)
      if (!buffer.isFreed && &buffer != returned)
        execution.faults.insert({"leak", buffer.lines, buffer.isOwn && hasFreed});
    return std::move(execution);
  }

private:
  Buffer *call(std::size_t function, Buffer *first, Buffer *second, bool flag, bool otherFlag) {
    Call frame{{{0, first}, {1, second}}, {flag, otherFlag}, first};
    return run(program.functions[function], frame);
  }

  Buffer *run(const Statement::Block &block, Call &frame) {
    for (const Statement &each : block.statements) {
      Buffer *result = run(each, frame);
      frame.names[each.result] = result;
    }
    return frame.names.at(block.yielded);
  }

  bool holds(const Condition &condition, const Call &frame) const {
    const bool values[] = {frame.flags[condition.number % 2], count < condition.number,
                           frame.index == condition.number, frame.stored, isNan};
    return values[static_cast<int>(condition.kind)] != condition.isNegated;
  }

  std::set<int> linesTo(const Statement &each) const {
    std::set<int> lines(calls.begin(), calls.end());
    lines.insert(each.line);
    return lines;
  }

  void access(const Statement &each, Buffer &buffer) {
    if (buffer.isFreed)
      execution.faults.insert(
          {each.kind == Kind::free ? "doubleFree" : "useAfterFree", linesTo(each)});
    else if (each.kind == Kind::load && !buffer.written.contains(each.number))
      execution.faults.insert({"uninitialisedRead", linesTo(each), buffer.written.empty()});
    if (each.kind == Kind::store)
      buffer.written.insert(each.number);
    if (each.kind == Kind::free && !std::exchange(buffer.isFreed, true))
      live -= buffer.bytes;
    hasFreed |= each.kind == Kind::free && calls.empty();
  }

  Buffer *run(const Statement &each, Call &frame) {
    Buffer *first = frame.names.at(each.first);
    Buffer *second = frame.names.at(each.second);
    const bool chosen = holds(each.condition, frame);
    switch (each.kind) {
    case Kind::allocate:
      execution.peakBytes = std::max(execution.peakBytes, live += 4 * each.number);
      return &heap.emplace_back(Buffer{4 * each.number, {}, false, linesTo(each), calls.empty()});
    case Kind::free:
    case Kind::load:
    case Kind::store:
      access(each, *first);
      break;
    case Kind::view:
      break;
    case Kind::call:
      calls.push_back(each.line);
      first = call(each.number, first, second, chosen, frame.flags[0]);
      calls.pop_back();
      break;
    case Kind::select:
      return chosen ? first : second;
    case Kind::branch:
      return run(each.blocks[chosen ? 0 : 1], frame);
    case Kind::loop: {
      const int outer = frame.index;
      for (int index = 0; index < (each.number < 0 ? count : each.number); ++index) {
        frame.index = index;
        frame.names[each.result + 1] = first;
        first = run(each.blocks[0], frame);
      }
      frame.index = outer;
      break;
    }
    case Kind::putInSlot:
      return frame.slot = first;
    case Kind::getFromSlot:
      return frame.slot;
    case Kind::setFlag:
      frame.stored = chosen;
      break;
    }
    return first;
  }

  const RandomProgram &program;
  int count;
  bool isNan;
  std::deque<Buffer> heap;
  std::vector<int> calls;
  std::int64_t live = 0;
  bool hasFreed = false;
  Execution execution;
};

} // namespace

std::vector<Execution> executionsOf(const RandomProgram &program, std::size_t function) {
  std::vector<Execution> executions;
  for (int count = -1; count <= 3; ++count)
    for (unsigned bits = 0; bits < 8; ++bits)
      executions.push_back(Interpreter(program, count, (bits & 4) != 0)
                               .run(function, (bits & 1) != 0, (bits & 2) != 0));
  return executions;
}

} // namespace irlens::test
