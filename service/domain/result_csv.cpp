#include "service/domain/result_csv.hpp"

#include <csv.h>

#include "service/base/json.hpp"
#include "service/domain/features.hpp"

namespace oresight {
namespace {

std::string cell_of(const Json& value) {
    if (!value.is_string()) return value.is_null() ? "" : value.dump();
    std::string text = value;
    // A spreadsheet would run such text as a formula.
    if (text.find_first_of("=+-@\t\r") == 0) text.insert(text.begin(), '\'');
    return csv_quoted(text);
}

}  // namespace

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
}

std::string ResultCsv::header() const {
    std::string line;
    for (const std::string& field : fields_) line += field + ',';
    for (const std::string& name : classes_) line += csv_quoted("class_" + name) + ',';
    line.pop_back();
    return line;
}

std::string ResultCsv::rows(std::string_view json) const {
    Json result = Json::parse(json);
    const Json pieces = std::move(result["pieces"]);
    if (pieces.is_array()) result["frame_decision"] = Json(result["decision"]);
    std::string lines;
    const auto add_row = [&](Json row) {
        for (const std::string& field : fields_) lines += cell_of(row[field]) + ',';
        for (const std::string& name : classes_) lines += cell_of(row["classes"][name]) + ',';
        lines.back() = '\n';
    };
    if (pieces.empty()) add_row(result);
    // A piece's own numbers and decision take the place of its frame's.
    for (std::size_t index = 0; index < pieces.size(); ++index) {
        Json row = result;
        row["piece"] = index + 1;
        row.update(pieces[index]);
        add_row(std::move(row));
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
