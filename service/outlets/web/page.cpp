#include "service/outlets/web/page.hpp"

#include <array>

namespace oresight::web {
namespace {

struct File {
    std::string_view name;
    const char* content;
};

constexpr std::array files{
#include "page_files.inc"
};

const char* type_of(std::string_view name) {
    if (name.ends_with(".html")) return "text/html; charset=utf-8";
    return name.ends_with(".css") ? "text/css; charset=utf-8" : "text/javascript; charset=utf-8";
}

}  // namespace

std::optional<Reply> page_file(std::string_view path) {
    if (path == "/") path = "/index.html";
    for (const File& file : files) {
        if (path.starts_with('/') && file.name == path.substr(1)) {
            return Reply{.type = type_of(file.name), .body = file.content};
        }
    }
    return std::nullopt;
}

}  // namespace oresight::web
