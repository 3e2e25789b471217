#pragma once

#include <string>

namespace oresight::report {

/// Users' text as it can stand in a page, also within an attribute.
std::string escaped(const std::string& text);

/// A page that needs nothing beside it, and prints well. `title` is text, and `body` is HTML.
std::string html_page(const std::string& title, const std::string& body);

}  // namespace oresight::report
