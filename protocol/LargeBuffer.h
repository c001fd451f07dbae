#pragma once

#include <string>

namespace irlens::protocol {

/// Reserves room that is about to be filled. For a whole document it asks for huge pages, since
/// taking small ones one fault at a time costs several times as much as the copying.
void reserveToFill(std::string &buffer, std::size_t bytes);

} // namespace irlens::protocol
