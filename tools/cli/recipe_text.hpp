#pragma once

#include "service/base/text.hpp"
#include "service/recipe/recipe.hpp"
#include "tools/cli/output.hpp"

namespace oresight::tools {

template <typename... Arguments>
void print_item(std::string_view label, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    print_line(printable(
        fmt::format("{:<14}{}", label, fmt::format(format, std::forward<Arguments>(arguments)...))));
}

void print_recipe(const Recipe& recipe);

}  // namespace oresight::tools
