#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>

namespace oresight {

/// Bad arguments, configuration or model. The message is for the user, and names the cause.
class Error : public std::runtime_error {
public:
    template <typename... Arguments>
    explicit Error(fmt::format_string<Arguments...> format, Arguments&&... arguments)
        : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

}  // namespace oresight
