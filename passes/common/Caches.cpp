#include "passes/common/Caches.h"

#include "passes/common/Program.h"

namespace irlens::passes {

DependsOn DependsOn::inputs(std::uint64_t key) {
  DependsOn made;
  made.key = key;
  return made;
}

DependsOn DependsOn::program(const Program &program, std::uint64_t key) {
  DependsOn made = inputs(key);
  made.revision = program.revision();
  return made;
}

void CheckedInputs::record(const Program &program, const DependsOn &inputs) {
  madeFrom = inputs;
  checkedAt = program.revision();
}

bool CheckedInputs::areCurrent(const Program &program) const {
  return checkedAt == program.revision();
}

} // namespace irlens::passes
