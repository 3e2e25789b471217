#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace oresight::test {

/// A temporary folder, removed with all that it holds.
class Scratch {
public:
    Scratch();
    ~Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

    /// Makes the folders on the way, and returns the file's whole path.
    std::filesystem::path write(const std::filesystem::path& name,
                                std::string_view content) const;  // NOLINT(modernize-use-nodiscard)

private:
    std::filesystem::path path_;
};

std::string content_of(const std::filesystem::path& file);

}  // namespace oresight::test
