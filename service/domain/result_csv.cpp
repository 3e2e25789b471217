#include "service/domain/result_csv.hpp"

#include <csv.h>

#include "service/base/json.hpp"
#include "service/domain/features.hpp"

namespace oresight {

std::string csv_cell(const Json& value) {
    if (value.is_number_integer()) return std::to_string(value.get<std::int64_t>());
    if (!value.is_string()) return value.is_null() ? "" : value.dump();
    std::string text = value;
    // A spreadsheet would run such text as a formula.
    if (text.find_first_of("=+-@\t\r") == 0) text.insert(text.begin(), '\'');
    return csv_quoted(text);
}

ResultCsv::ResultCsv(bool is_live, const ResultShape& shape)
    : fields_(field_names(is_live)), classes_(shape.classes) {
    if (shape.has_pieces) {
        fields_.insert(fields_.end(), {"frame_decision", "piece"});
        for (const FeatureInfo& feature : feature_table) {
            if (feature.needs_pieces) fields_.emplace_back(feature.name);
        }
        fields_.insert(fields_.end(), {"class", "cut"});
    }
    if (shape.has_shots) {
        fields_.insert(fields_.end(), {"repeat", "first_nozzle", "last_nozzle", "open_us", "for_us"});
    }
    if (shape.has_fates) fields_.insert(fields_.end(), {"plc", "fate"});
    for (const std::string& field : fields_) columns_.emplace(field, columns_.size());
}

std::string ResultCsv::header() const {
    std::string line;
    for (const std::string& field : fields_) line += field + ',';
    for (const std::string& name : classes_) line += csv_quoted("class_" + name) + ',';
    line.pop_back();
    return line;
}

void ResultCsv::fill(std::vector<std::string>& cells, const Json& values) const {
    for (const auto& [field, value] : values.get_ref<const Json::object_t&>()) {
        if (const auto column = columns_.find(field); column != columns_.end()) {
            cells[column->second] = csv_cell(value);
        }
    }
    const auto counts = values.find("classes");
    if (counts == values.end()) return;
    std::ranges::transform(classes_, cells.begin() + std::ssize(fields_), [&](const std::string& name) {
        const auto count = counts->find(name);
        return count == counts->end() ? "" : csv_cell(*count);
    });
}

std::string ResultCsv::rows(std::string_view json) const {
    Json result = Json::parse(json);
    const Json pieces = std::move(result["pieces"]);
    if (pieces.is_array()) result["frame_decision"] = Json(result["decision"]);
    std::vector<std::string> of_frame(fields_.size() + classes_.size());
    fill(of_frame, result);

    std::string lines;
    const auto add_row = [&](const std::vector<std::string>& cells) {
        for (const std::string& cell : cells) (lines += cell) += ',';
        lines.back() = '\n';
    };
    if (pieces.empty()) add_row(of_frame);
    // A piece's own numbers and decision take the place of its frame's.
    std::vector<std::string> cells;
    for (std::size_t index = 0; index < pieces.size(); ++index) {
        fill(cells = of_frame, pieces[index]);
        if (const auto column = columns_.find("piece"); column != columns_.end()) {
            cells[column->second] = std::to_string(index + 1);
        }
        add_row(cells);
    }
    lines.pop_back();
    return lines;
}

std::string csv_quoted(const std::string& text) {
    if (text.find_first_of(",;\"\r\n\t") == std::string::npos) return text;
    std::string quoted(2 * text.size() + 2, '\0');
    quoted.resize(csv_write(quoted.data(), quoted.size(), text.data(), text.size()));
    return quoted;
}

}  // namespace oresight
