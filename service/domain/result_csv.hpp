#pragma once

#include <set>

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
    std::vector<std::string> fields_;
    std::set<std::string> classes_;
};

/// Where it has to be.
std::string csv_quoted(const std::string& text);

}  // namespace oresight
