#pragma once

#include "service/outlets/web/request.hpp"

namespace oresight::web {

/// The operator's page and all that it loads are part of the program. Nothing where `path` is none of them.
std::optional<Reply> page_file(std::string_view path);

}  // namespace oresight::web
