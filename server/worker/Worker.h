#pragma once

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace irlens {

class MethodTable;

/// The life of a worker process: mirrors one document and answers requests about it, until the
/// front closes the socket.
[[noreturn]] void runWorker(int socket, int statusPage, const mlir::DialectRegistry &registry,
                            const MethodTable &methods);

} // namespace irlens
