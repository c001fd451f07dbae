#pragma once

#include <memory>
#include <typeindex>
#include <utility>
#include <vector>

namespace irlens::passes {

/// Holds one value of each type, so that an analysis can keep results beside what they describe.
class Caches {
public:
  /// Default-constructed on first use. The reference lasts as long as this object.
  template <typename T>
  T &get() {
    for (const auto &[type, value] : slots)
      if (type == typeid(T))
        return *static_cast<T *>(value.get());
    auto value = std::make_shared<T>();
    slots.emplace_back(typeid(T), value);
    return *value;
  }

private:
  std::vector<std::pair<std::type_index, std::shared_ptr<void>>> slots;
};

} // namespace irlens::passes
