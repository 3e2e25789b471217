#include "service/domain/result.hpp"

#include <functional>

#include "service/base/json.hpp"
#include "service/domain/piece_json.hpp"

namespace oresight {
namespace {

/// A result's field. `of` gives null where the result has none.
struct Field {
    const char* name;
    Json (*of)(const Result&);
    bool is_live_only = false;
    /// It is rare in a replay, whose CSV has no column for it.
    bool is_mainly_live = is_live_only;
};

template <auto Member>
Json of_verdict(const Result& result) {
    return result.verdict() != nullptr ? Json(std::invoke(Member, result.verdict())) : Json();
}

constexpr std::array fields{
    Field{"seq", [](const Result& r) { return Json(r.publication->seq); }, true},
    Field{"time", [](const Result& r) { return Json(to_iso(r.publication->time)); }, true},
    Field{"lane", [](const Result& r) { return Json(r.publication->lane); }, true},
    Field{"frame", [](const Result& r) { return Json(r.frame); }},
    Field{"decision", [](const Result& r) { return Json(name_of(r.decision())); }},
    Field{"present", of_verdict<&Verdict::present>},
    Field{"span", of_verdict<&Verdict::span>},
    Field{"area", of_verdict<&Verdict::area>},
    Field{"sum_front", of_verdict<&Verdict::sum_front>},
    Field{"sum_back", of_verdict<&Verdict::sum_back>},
    Field{"sum", of_verdict<&Verdict::sum>},
    Field{"grade", of_verdict<&Verdict::grade>},
    Field{"recipe", of_verdict<&Verdict::recipe>},
    Field{"recipe_hash", of_verdict<&Verdict::recipe_hash>},
    Field{"backend", of_verdict<&Verdict::backend>},
    Field{"error",
          [](const Result& r) { return r.fault() != nullptr ? Json(name_of(r.fault()->code)) : Json(); }},
    Field{"message",
          [](const Result& r) { return r.fault() != nullptr ? Json(r.fault()->message) : Json(); }},
    Field{
        "latency_us",
        [](const Result& r) { return r.fault() != nullptr ? Json() : Json(r.publication->latency.count()); },
        true},
    Field{"late", [](const Result& r) { return r.publication->late ? Json(true) : Json(); }, true},
    Field{"suspect", [](const Result& r) { return r.suspect.empty() ? Json() : Json(r.suspect); }, false,
          true},
};

}  // namespace

std::string to_json(const Result& result) {
    Json::object_t object;
    object.reserve(fields.size());
    for (const Field& field : fields) {
        if (field.is_live_only && !result.publication) continue;
        if (Json value = field.of(result); !value.is_null()) {
            object.emplace_back(field.name, std::move(value));
        }
    }
    if (result.is_closing) object.emplace_back("closing", true);
    std::string line = to_line(std::move(object));
    if (const Verdict* verdict = result.verdict()) {
        line.pop_back();
        append_classes_and_pieces(line, *verdict);
        line += '}';
    }
    return line;
}

std::string as_published(const std::string& name) {
    return Json::parse(to_line(name));
}

std::string error_json(std::string_view code, std::string_view message) {
    return to_line({{"error", code}, {"message", message}});
}

std::vector<std::string> field_names(bool is_live) {
    std::vector<std::string> names;
    for (const Field& field : fields) {
        if (is_live || !field.is_mainly_live) names.emplace_back(field.name);
    }
    return names;
}

}  // namespace oresight
