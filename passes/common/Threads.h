#pragma once

namespace llvm {
class ThreadPoolInterface;
} // namespace llvm

namespace irlens::passes {

/// The process's one pool, for `MLIRContext::setThreadPool`. LLVM's own ends the process when it
/// cannot start a thread; with this one, whoever waits for the tasks then runs them.
llvm::ThreadPoolInterface &threadPool();

} // namespace irlens::passes
