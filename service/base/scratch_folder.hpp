#pragma once

#include <cstdlib>

#include "service/base/error.hpp"
#include "service/base/files.hpp"

namespace oresight {

/// A temporary folder, removed with all that it holds.
class ScratchFolder {
public:
    ScratchFolder() {
        std::string name = std::filesystem::temp_directory_path() / "oresight-XXXXXX";
        if (mkdtemp(name.data()) == nullptr) throw Error("cannot make {}: {}", name, last_error());
        path_ = name;
    }
    ~ScratchFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    [[nodiscard]] const Path& path() const { return path_; }
    Path operator/(const Path& name) const { return path_ / name; }

private:
    Path path_;
};

}  // namespace oresight
