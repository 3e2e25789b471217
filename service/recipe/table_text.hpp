#pragma once

#include <optional>
#include <string>
#include <vector>

#include "service/base/files.hpp"

namespace oresight {

/// A text file's lines, ended by LF, CR LF or CR, without holding the whole file.
class LineReader {
public:
    LineReader(const Path& path, std::size_t size_limit);

    /// Valid until the next call. Throws `Error` for a line that is too long.
    std::optional<std::string_view> next();
    [[nodiscard]] std::size_t line_number() const { return line_number_; }

private:
    void refill();

    Path path_;
    FileDescriptor file_;
    std::size_t size_;
    std::size_t read_ = 0;
    std::vector<std::uint8_t> buffer_;
    std::string_view unread_;
    std::size_t line_number_ = 0;
};

/// Splits lines into cells, without blanks around them and without empty cells at the end.
class CellSplitter {
public:
    /// A space stands for any run of blanks.
    explicit CellSplitter(char delimiter) : delimiter_(delimiter) {}

    /// Valid until the next call, and as long as `line`.
    std::span<const std::string_view> split(std::string_view line);

private:
    void split_quoted(std::string_view line);

    char delimiter_;
    std::vector<std::string_view> cells_;
    std::vector<std::string> unquoted_;
};

}  // namespace oresight
