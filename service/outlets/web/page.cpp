#include "service/outlets/web/page.hpp"

#include <array>

namespace oresight::web {
namespace {

struct File {
    std::string_view path;
    const char* type;
    const char* content;
};

constexpr const char* script = "text/javascript; charset=utf-8";

// clang-format off
constexpr std::array files{
    File{"/", "text/html; charset=utf-8",
#include "index.html.inc"
    },
    File{"/style.css", "text/css; charset=utf-8",
#include "style.css.inc"
    },
    File{"/app.js", script,
#include "app.js.inc"
    },
    File{"/dom.js", script,
#include "dom.js.inc"
    },
    File{"/overview.js", script,
#include "overview.js.inc"
    },
    File{"/lane.js", script,
#include "lane.js.inc"
    },
    File{"/charts.js", script,
#include "charts.js.inc"
    },
    File{"/chart.min.js", script,
#include "chart.min.js.inc"
    },
};
// clang-format on

}  // namespace

std::optional<Reply> page_file(std::string_view path) {
    for (const File& file : files) {
        if (file.path == path) return Reply{.type = file.type, .body = file.content};
    }
    return std::nullopt;
}

}  // namespace oresight::web
