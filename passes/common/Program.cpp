#include "passes/common/Program.h"

namespace irlens::passes {

Program::~Program() = default;

} // namespace irlens::passes
