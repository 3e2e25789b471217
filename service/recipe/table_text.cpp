#include "service/recipe/table_text.hpp"

#include <csv.h>

#include <algorithm>

#include "service/base/error.hpp"
#include "service/base/text.hpp"

namespace oresight {
namespace {

constexpr std::size_t longest_line = 64 * std::size_t{1024};

}  // namespace

LineReader::LineReader(const Path& path, std::size_t size_limit)
    : path_(path),
      file_(open_to_read(path)),
      size_(checked_size(file_, path, size_limit)),
      buffer_(4 * longest_line) {
    refill();
    if (unread_.starts_with("PK\3\4")) throw Error("{}: this is a workbook; save it as CSV", path.string());
    if (unread_.find('\0') != std::string_view::npos) {
        throw Error("{}: this is UTF-16 or not text; save it as CSV UTF-8", path.string());
    }
    if (constexpr std::string_view mark = "\xef\xbb\xbf"; unread_.starts_with(mark)) {
        unread_.remove_prefix(mark.size());
    }
}

void LineReader::refill() {
    const std::size_t kept = unread_.size();
    std::ranges::copy(bytes_of(unread_), buffer_.begin());
    const std::size_t got = read_at(file_, read_, std::span(buffer_).subspan(kept));
    read_ = got == 0 ? size_ : read_ + got;
    unread_ = text_of(std::span(buffer_).first(kept + got));
}

std::optional<std::string_view> LineReader::next() {
    if (unread_.size() < 2 * longest_line && read_ < size_) refill();
    if (unread_.empty()) return std::nullopt;
    ++line_number_;
    const std::string_view line(unread_.begin(),
                                std::ranges::find_if(unread_, [](char c) { return c == '\n' || c == '\r'; }));
    if (line.size() > longest_line) {
        throw Error("{}:{}: the line is too long for a table", path_.string(), line_number_);
    }
    unread_.remove_prefix(line.size());
    if (unread_.starts_with('\r')) unread_.remove_prefix(1);
    if (unread_.starts_with('\n')) unread_.remove_prefix(1);
    return line;
}

std::span<const std::string_view> CellSplitter::split(std::string_view line) {
    cells_.clear();
    // A cube can have 16 million rows, so libcsv sees only those that need it.
    const char* start = line.begin();
    for (const char& letter : line) {
        if (letter == '"') {
            split_quoted(line);
            start = line.end();
            break;
        }
        if (letter == delimiter_) cells_.push_back(trimmed({std::exchange(start, &letter + 1), &letter}));
    }
    cells_.push_back(trimmed({start, line.end()}));
    if (delimiter_ == ' ') std::erase(cells_, "");
    while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
    return cells_;
}

void CellSplitter::split_quoted(std::string_view line) {
    const auto add_cell = [](void* cell, std::size_t size, void* cells) {
        static_cast<std::vector<std::string>*>(cells)->emplace_back(
            trimmed({static_cast<char*>(cell), size}));
    };
    unquoted_.clear();
    csv_parser parser{};
    csv_init(&parser, 0);
    csv_set_delim(&parser, static_cast<unsigned char>(delimiter_));
    csv_parse(&parser, line.data(), line.size(), add_cell, nullptr, &unquoted_);
    csv_fini(&parser, add_cell, nullptr, &unquoted_);
    csv_free(&parser);
    cells_.assign(unquoted_.begin(), unquoted_.end());
}

}  // namespace oresight
