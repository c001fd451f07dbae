/// Where our inliner and the user's compiler differ, the compiler is right.
#pragma once

#include "passes/inlining/CompilerInlining.h"
#include "passes/inlining/Result.h"

namespace irlens::passes::inlining {

/// For a call that nothing of ours keeps from being inlined.
std::optional<Refusal> refusalBy(CompilerInlining &compiler, const CallRecord &call);

/// For a call as it is written in a function.
CallRecord deferTo(CompilerInlining &compiler, CallRecord ours);
CallableFate deferTo(CompilerInlining &compiler, Node &function, const CallableFate &ours);

} // namespace irlens::passes::inlining
