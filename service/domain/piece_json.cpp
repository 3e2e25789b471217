// A result can have thousands of pieces, so these are written without building a tree first.

#include "service/domain/piece_json.hpp"

#include <charconv>

#include "service/base/json.hpp"
#include "service/domain/features.hpp"

namespace oresight {
namespace {

template <typename Number>
void append_number(std::string& json, Number number) {
    std::array<char, 32> buffer{};
    const std::string_view text(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), number).ptr);
    json += text;
    if (std::is_floating_point_v<Number> && text.find_first_of(".e") == std::string_view::npos) json += ".0";
}

void append_classes(std::string& json, std::span<const std::string> keys, const ClassCounts& counts) {
    if (keys.empty()) return;
    json += R"(,"classes":{)";
    for (std::size_t index = 0; index < keys.size(); ++index) {
        append_number(json += keys[index], counts.at(index));
        json += ',';
    }
    json.back() = '}';
}

/// Users' names as JSON strings, each with `suffix` after it.
std::vector<std::string> quoted(const ClassNames& names, std::string_view suffix) {
    std::vector<std::string> texts;
    if (!names) return texts;
    for (const std::string& name : *names) texts.push_back(to_line(name) += suffix);
    return texts;
}

void append_piece(std::string& json, std::span<const std::string> class_keys,
                  std::span<const std::string> piece_classes, const Piece& piece) {
    char separator = '{';
    for (const FeatureInfo& feature : feature_table) {
        if (feature.is_by_class || (feature.needs_classifier && piece_classes.empty())) continue;
        (((json += std::exchange(separator, ',')) += '"') += feature.name) += "\":";
        if (feature.is_whole()) {
            append_number(json, static_cast<std::int64_t>(feature.of(piece, 0)));
        } else {
            append_number(json, feature.of(piece, 0));
        }
    }
    append_classes(json, class_keys, piece.classes);
    if (piece.is_unknown) {
        ((json += R"(,"class":")") += unknown_class) += '"';
    } else if (!piece_classes.empty()) {
        (json += R"(,"class":)") += piece_classes.begin()[piece.class_number];
    }
    if (piece.is_cut) json += R"(,"cut":true)";
    if (piece.is_repeat) json += R"(,"repeat":true)";
    if (const auto& shot = piece.shot) {
        append_number(json += R"(,"first_nozzle":)", shot->first_nozzle);
        append_number(json += R"(,"last_nozzle":)", shot->last_nozzle);
        append_number(json += R"(,"open_us":)", shot->open.count());
        append_number(json += R"(,"for_us":)", shot->length.count());
    }
    ((json += R"(,"decision":")") += name_of(piece.decision)) += "\"}";
}

}  // namespace

void append_classes_and_pieces(std::string& json, const Verdict& verdict) {
    const std::vector<std::string> class_keys = quoted(verdict.class_names, ":");
    const std::vector<std::string> piece_classes = quoted(verdict.piece_classes, "");
    append_classes(json, class_keys, verdict.classes);
    if (!verdict.pieces) return;
    json += R"(,"pieces":[)";
    for (const Piece& piece : *verdict.pieces) {
        if (json.back() != '[') json += ',';
        append_piece(json, class_keys, piece_classes, piece);
    }
    json += ']';
}

}  // namespace oresight
