#pragma once

#include <nlohmann/json.hpp>

namespace oresight {

using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8 become U+FFFD, so that any file's name gives valid JSON.
inline std::string to_line(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// For a user's file, before it is parsed: depth would overflow the stack, and each key is compared with all
/// before it. Throws `Error`, or what parsing throws.
void require_modest_json(std::string_view text);

}  // namespace oresight
