#pragma once

#include <gmock/gmock.h>

#include "service/base/scratch_folder.hpp"

namespace oresight::test {

using testing::HasSubstr;

/// A scratch folder with the helpers that tests need.
class Scratch : public ScratchFolder {
public:
    /// Makes the folders on the way, and returns the file's whole path.
    Path write(const Path& name, std::string_view content) const {
        create_directories((path() / name).parent_path());
        write_file(path() / name, content);
        return path() / name;
    }
};

inline std::string content_of(const Path& file) {
    return read_file(file, 1024 * megabyte);
}

/// The message of the `Error` that `work` throws.
template <typename Work>
std::string error_from(Work work) {
    try {
        work();
    } catch (const Error& error) {
        return error.what();
    }
    return "nothing was thrown";
}

}  // namespace oresight::test
