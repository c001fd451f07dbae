#pragma once

#include <boost/system/result.hpp>

#include <system_error>
#include <utility>

namespace irlens::platform {

template <typename T>
using ErrorOr = boost::system::result<T, std::error_code>;

/// Why this thread's latest system call failed.
std::error_code lastError();

/// Owns an open file, pipe or socket.
class Descriptor {
public:
  Descriptor() = default;
  explicit Descriptor(int number) : number(number) {}
  Descriptor(Descriptor &&other) noexcept : number(other.release()) {}
  Descriptor &operator=(Descriptor other) noexcept {
    std::swap(number, other.number);
    return *this;
  }
  ~Descriptor() { close(); }

  bool isOpen() const { return number >= 0; }
  int get() const { return number; }
  int release() { return std::exchange(number, -1); }
  void close();

private:
  int number = -1;
};

/// Takes over what a system call returned: a descriptor, or -1.
ErrorOr<Descriptor> adopt(int result);

} // namespace irlens::platform
