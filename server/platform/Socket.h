/// Local sockets that block, for processes that have no event loop.
#pragma once

#include "server/platform/Descriptor.h"

#include <array>
#include <span>

namespace irlens::platform {

/// The most bytes in the path of a Unix socket.
constexpr std::size_t longestSocketPath = 107;

/// Two stream sockets that are connected to each other.
ErrorOr<std::array<Descriptor, 2>> makeSocketPair();

bool isReadable(int socket);
/// Fills `buffer`. False if the other end has closed.
bool receiveAll(int socket, std::span<std::byte> buffer);
/// Sends both parts, in one system call if they fit. False if the other end has closed.
bool sendAll(int socket, std::span<std::byte> first, std::span<std::byte> second);

} // namespace irlens::platform
