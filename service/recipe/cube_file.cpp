#include "service/recipe/cube_file.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "service/base/text.hpp"
#include "service/domain/names.hpp"
#include "service/domain/result_csv.hpp"
#include "service/recipe/class_column.hpp"
#include "service/recipe/table_text.hpp"

namespace oresight {
namespace {

using Row = std::span<const std::string_view>;

constexpr std::size_t size_limit = 2048 * megabyte;
constexpr std::size_t most_title_rows = 100;
// A semicolon or a tab goes first, since such a file may have decimal commas.
constexpr std::string_view delimiters = ";\t, ";

std::optional<Channel> channel_named(std::string_view cell) {
    const std::string name = lower_case(cell);
    for (const Channel channel : all<Channel>) {
        if (name == name_of(channel) || name == name_of(channel).substr(0, 1)) return channel;
    }
    return std::nullopt;
}

std::optional<double> number_in(std::string_view cell) {
    std::string text(cell.starts_with('+') ? cell.substr(1) : cell);
    std::ranges::replace(text, ',', '.');
    return parse_number<double>(text);
}

/// A spreadsheet's error values, such as #N/A and #DIV/0!, are bad cells and not comments.
bool is_comment(std::string_view line) {
    if (!line.starts_with('#')) return false;
    const std::string_view word = line.substr(0, line.find_first_of(delimiters));
    return word != "#N/A" && !word.ends_with('!') && !word.ends_with('?');
}

/// NumPy writes a header as a comment.
std::string_view uncommented(std::string_view line) {
    return line.starts_with('#') ? trimmed(line.substr(1)) : line;
}

/// Where the table starts, after any title rows.
struct TableStart {
    std::size_t line = 0;
    char delimiter = ',';
    std::vector<std::string> cells;
    bool is_header = false;
};

bool is_header(Row cells, char delimiter) {
    const auto named =
        std::ranges::count_if(cells, [](auto cell) { return channel_named(cell).has_value(); });
    // Words between spaces may well be a title, such as "red and green ore".
    return delimiter == ' ' ? named == 3 && cells.size() <= 4 : named >= 2;
}

std::size_t count_numbers(Row cells) {
    return static_cast<std::size_t>(
        std::ranges::count_if(cells, [](auto cell) { return number_in(cell).has_value(); }));
}

/// Taken for a title, it could contradict `cube_order` unnoticed.
void refuse_unknown_header(const Path& path, const std::string& above, const TableStart& start) {
    if (start.delimiter == ' ' || CellSplitter(start.delimiter).split(above).size() != start.cells.size()) {
        return;
    }
    throw Error(
        "{}:{}: the row above, '{}', looks like a header; name the colours' columns r, g and b, or remove it",
        path.string(), start.line, above.substr(0, 80));
}

TableStart find_table(const Path& path) {
    LineReader lines(path, size_limit);
    std::optional<TableStart> doubtful;  // mostly numbers: a title if a header follows, else a bad row
    std::string above;
    for (auto line = lines.next(); line && lines.line_number() <= most_title_rows; line = lines.next()) {
        for (const char delimiter : delimiters) {
            CellSplitter splitter(delimiter);
            const Row cells = splitter.split(uncommented(*line));
            TableStart start{
                lines.line_number(), delimiter, {cells.begin(), cells.end()}, is_header(cells, delimiter)};
            if (start.is_header) return start;
            if (is_comment(*line)) continue;
            const std::size_t numbers = count_numbers(cells);
            if (numbers >= 3 && numbers + 1 >= cells.size()) {
                if (!doubtful) refuse_unknown_header(path, above, start);
                return doubtful.value_or(start);
            }
            if (!doubtful && cells.size() >= 2 && 2 * numbers > cells.size()) doubtful = start;
        }
        if (!trimmed(*line).empty()) above = uncommented(*line);
    }
    if (doubtful) return *doubtful;
    throw Error("{}: it lists no colours; a row is three numbers from 0 to 255", path.string());
}

class CubeReader {
public:
    CubeReader(const Path& path, const CubeColumns& columns)
        : path_(path), columns_(columns), start_(find_table(path)), line_(start_.line) {
        assign_columns();
    }

    CubeFile read() && {
        for_each_row([this](Colour colour, Row cells) {
            cube_.insert(colour);
            if (classes_) add_class(colour, cells);
        });
        line_ = start_.line;
        if (cube_.count() == 0) {
            refuse(columns_.where.empty() ? "no colours follow the header" : "no row matches cube_where");
        }
        const Colour high = cube_.high();
        if (has_decimals_ && std::max({high.blue, high.green, high.red}) == 1) {
            refuse("the values run from 0 to 1; scale them to whole numbers from 0 to 255");
        }
        CubeFile file{std::move(cube_), start_.is_header};
        if (classes_) std::tie(file.classes, file.class_names) = classes_->finish(file.cube);
        return file;
    }

private:
    /// Those that `cube_where` leaves.
    template <typename Visitor>
    void for_each_row(Visitor visit) {
        LineReader lines(path_, size_limit);
        CellSplitter splitter(start_.delimiter);
        while (const auto line = lines.next()) {
            line_ = lines.line_number();
            if (line_ < start_.line || is_comment(*line)) continue;
            const Row cells = splitter.split(*line);
            // Files that were joined repeat their header.
            if (cells.empty() || (start_.is_header && std::ranges::equal(cells, start_.cells))) continue;
            if (const auto colour = wanted_colour(cells)) visit(*colour, cells);
        }
    }

    void add_class(Colour colour, Row cells) {
        const std::string_view name = class_column_ < cells.size() ? cells[class_column_] : "";
        std::optional<std::string> other;
        try {
            other = classes_->add(colour, name);
        } catch (const Error& error) {
            refuse(error.what());
        }
        if (!other) return;
        // Finding the first line again is cheaper than keeping one for each colour.
        for_each_row([&, second = line_](Colour earlier, Row) {
            if (earlier != colour) return;
            throw Error(
                "{}:{}: red {}, green {}, blue {} is '{}' here, and '{}' on line {}; a colour has one class",
                path_.string(), second, colour.red, colour.green, colour.blue, name, *other, line_);
        });
    }

    [[noreturn]] void refuse(std::string_view cause) const {
        throw Error("{}:{}: {}", path_.string(), line_, cause);
    }

    [[nodiscard]] std::size_t column_called(const std::string& name, std::string_view key) const {
        for (std::size_t column = 0; column < start_.cells.size(); ++column) {
            const bool has_name = start_.is_header && lower_case(start_.cells[column]) == lower_case(name);
            if (has_name || name == std::to_string(column + 1)) return column;
        }
        refuse(fmt::format("{} names the column '{}', and there is none", key, name));
    }

    [[noreturn]] void refuse_column(std::size_t column) const {
        const bool has_name =
            start_.is_header && column < start_.cells.size() && !start_.cells[column].empty();
        refuse(
            fmt::format("the column '{0}' is not a colour, and may be a class label. In the recipe, add "
                        "'cube_ignore: [{0}]' to use every row, or 'cube_where: {{{0}: VALUE}}' to use some, "
                        "or 'cube_classes: {0}' to count each class",
                        has_name ? start_.cells[column] : std::to_string(column + 1)));
    }

    void assign_columns() {
        std::vector<std::size_t> left(start_.cells.size());
        std::iota(left.begin(), left.end(), 0);
        for (const std::string& name : columns_.ignored) std::erase(left, column_called(name, "cube_ignore"));
        for (const auto& [name, value] : columns_.where) {
            conditions_.emplace_back(column_called(name, "cube_where"), value);
            std::erase(left, conditions_.back().first);
        }
        if (!columns_.classes.empty()) {
            std::erase(left, class_column_ = column_called(columns_.classes, "cube_classes"));
            classes_.emplace();
        }
        if (start_.is_header) {
            assign_by_name(left);
        } else {
            assign_by_order(left);
        }
    }

    void assign_by_name(std::vector<std::size_t> left) {
        for (const Channel channel : all<Channel>) {
            const auto found = std::ranges::find(
                left, channel, [&](std::size_t column) { return channel_named(start_.cells[column]); });
            if (found == left.end()) refuse(fmt::format("the header has no column for {}", name_of(channel)));
            column_of_[channel] = *found;
            left.erase(found);
        }
        if (!left.empty()) refuse_column(left.front());
        auto stated = column_of_;
        if (columns_.order == ChannelOrder::rgb) std::ranges::reverse(stated);
        if (columns_.order && !std::ranges::is_sorted(stated)) {
            refuse(fmt::format("the header contradicts 'cube_order: {}' in the recipe",
                               name_of(*columns_.order)));
        }
    }

    void assign_by_order(const std::vector<std::size_t>& left) {
        if (left.size() < 3) {
            refuse(fmt::format("a row needs three colour values, and this has {}", left.size()));
        }
        if (!columns_.order) {
            refuse(
                "no header says whether red or blue comes first. Add the line 'cube_order: rgb' to the "
                "recipe, or 'cube_order: bgr' if a program built on OpenCV wrote this file");
        }
        if (left.size() > 3) refuse_column(left[3]);
        if (std::ranges::equal(left, spelled("0", "1", "2"), {}, [&](auto at) { return start_.cells[at]; })) {
            refuse(
                "0, 1, 2 may be a colour, or the column numbers that pandas writes. Name the columns r, g "
                "and b in their order: in place of this row, or above it if it is a colour");
        }
        std::ranges::copy(left, column_of_.begin());
        if (columns_.order == ChannelOrder::rgb) std::ranges::reverse(column_of_);
    }

    std::optional<Colour> wanted_colour(Row cells) {
        if (cells.size() > start_.cells.size()) {
            refuse(fmt::format("{} values, where line {} has {}", cells.size(), start_.line,
                               start_.cells.size()));
        }
        const Colour colour{value(cells, Channel::blue), value(cells, Channel::green),
                            value(cells, Channel::red)};
        const bool is_wanted = std::ranges::all_of(conditions_, [&](const auto& condition) {
            const auto& [column, wanted] = condition;
            if (column >= cells.size()) return false;
            return cells[column] == wanted ||
                   (number_in(wanted) && number_in(wanted) == number_in(cells[column]));
        });
        return is_wanted ? std::optional(colour) : std::nullopt;
    }

    std::uint8_t value(Row cells, Channel channel) {
        const std::size_t column = column_of_[channel];
        if (column >= cells.size() || cells[column].empty()) {
            refuse(fmt::format("the {} value is missing", name_of(channel)));
        }
        if (const auto plain = parse_number<std::uint8_t>(cells[column])) return *plain;

        const double number = number_in(cells[column]).value_or(-1);
        if (number < 0 || number > 255 || std::trunc(number) != number) {
            refuse(fmt::format("the {} value '{}' is not a whole number from 0 to 255{}", name_of(channel),
                               cells[column].substr(0, 40),
                               number > 0 && number < 1 ? "; values from 0 to 1 must be scaled" : ""));
        }
        has_decimals_ = true;
        return static_cast<std::uint8_t>(number);
    }

    const Path& path_;
    const CubeColumns& columns_;
    TableStart start_;
    std::size_t line_;
    Each<Channel, std::size_t> column_of_{};
    std::vector<std::pair<std::size_t, std::string>> conditions_;
    ColourCube cube_;
    std::size_t class_column_ = 0;
    std::optional<ClassColumn> classes_;
    bool has_decimals_ = false;
};

}  // namespace

CubeFile read_cube(const Path& path, const CubeColumns& columns) {
    return CubeReader(path, columns).read();
}

std::string to_csv(const Model& model, const ClassNames& class_names) {
    std::vector<std::string> endings;
    if (class_names) {
        for (const std::string& name : *class_names) endings.push_back(',' + csv_quoted(name));
    }
    std::string csv = class_names ? "r,g,b,class\n" : "r,g,b\n";
    model.cube.for_each([&](Colour colour) {
        fmt::format_to(std::back_inserter(csv), FMT_COMPILE("{},{},{}"), colour.red, colour.green,
                       colour.blue);
        if (class_names) csv += endings.begin()[model.classes->class_of(colour).value()];
        csv += '\n';
    });
    return csv;
}

}  // namespace oresight
