#pragma once

#include <nlohmann/json.hpp>

namespace oresight {

using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8 become U+FFFD, so that any file's name gives valid JSON.
inline std::string to_line(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace oresight
