#pragma once

#include <nlohmann/json_fwd.hpp>
#include <set>
#include <unordered_map>

#include "service/domain/result.hpp"

namespace oresight {

/// What results have beyond the fields of one stone.
struct ResultShape {
    bool has_pieces = false;
    bool has_shots = false;
    bool has_fates = false;
    std::set<std::string> classes;

    void add(bool with_pieces, const ClassNames& names) {
        has_pieces = has_pieces || with_pieces;
        if (names) classes.insert(names->begin(), names->end());
    }
};

/// Results as a table, with a row for each piece where they have any.
class ResultCsv {
public:
    ResultCsv(bool is_live, const ResultShape& shape);

    [[nodiscard]] std::string header() const;
    /// Takes a line from `to_json`, which is also what the journal holds. The last row has no newline.
    [[nodiscard]] std::string rows(std::string_view json) const;

private:
    /// Sets the cells of a row for which a result or a piece has values.
    void fill(std::vector<std::string>& cells, const nlohmann::ordered_json& values) const;

    std::vector<std::string> fields_;
    std::unordered_map<std::string, std::size_t> columns_;
    std::set<std::string> classes_;
};

/// Where it has to be.
std::string csv_quoted(const std::string& text);
/// Text stays text, even to a spreadsheet.
std::string csv_cell(const nlohmann::ordered_json& value);

}  // namespace oresight
