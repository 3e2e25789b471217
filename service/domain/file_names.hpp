#pragma once

#include <optional>
#include <string>
#include <vector>

#include "service/domain/names.hpp"

namespace oresight {

/// What a file's name says of its trigger. Frames with the same `id` are partners.
struct Trigger {
    std::string id;
    std::optional<std::uint64_t> number;
};

/// One camera's files, as in "*/cam1_{id}.bmp". Paths start in the recording or the watched folder.
class NamePattern {
public:
    /// Throws `Error`.
    explicit NamePattern(std::string_view text);

    [[nodiscard]] const std::string& text() const { return text_; }
    /// The folders at its start that have no wildcard.
    [[nodiscard]] const std::vector<std::string>& fixed_folders() const { return fixed_folders_; }
    /// Without one, it fits any ending.
    [[nodiscard]] bool has_extension() const { return !extension_.empty(); }
    /// A letter for each part of the id, in the id's order.
    [[nodiscard]] std::string id_parts() const;

    [[nodiscard]] std::optional<Trigger> match(std::string_view path) const;
    /// Whether its files may be in that folder, or further down.
    [[nodiscard]] bool leads_through(std::string_view folder) const;

    friend bool operator==(const NamePattern&, const NamePattern&) = default;

private:
    std::string text_;
    std::vector<std::string> fixed_folders_;
    /// In lower case, without the extension, and with one byte for each placeholder.
    std::string steps_;
    std::string extension_;
};

/// The recipe's `files`: how a line's camera programs name their pictures.
struct FileNames {
    Each<Side, std::optional<NamePattern>> cameras;
    /// Pictures that are left out on purpose.
    std::vector<NamePattern> ignored;

    [[nodiscard]] bool has_patterns() const { return cameras[Side::front].has_value(); }
    /// Throws `Error` unless the patterns suit that many cameras, and can give equal ids.
    void require_fit(int camera_count) const;
    /// As the recipe's value.
    [[nodiscard]] std::string to_yaml() const;

    friend bool operator==(const FileNames&, const FileNames&) = default;
};

}  // namespace oresight
