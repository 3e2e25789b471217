#include "service/domain/totals.hpp"

#include <cmath>
#include <numeric>
#include <ranges>

#include "service/base/json.hpp"

namespace oresight {

Totals Totals::from_text(std::string_view text) {
    Totals totals;
    const nlohmann::json json = nlohmann::json::parse(text);
    for (const Sum sum : all<Sum>) {
        if (const auto own = json.find(name_of(sum)); own != json.end()) own->get_to(totals.sums_[sum]);
    }
    return totals;
}

std::string Totals::text() const {
    Json json = Json::object();
    for (const Sum sum : all<Sum>) {
        if (!sums_[sum].empty()) json[std::string(name_of(sum))] = sums_[sum];
    }
    return to_line(json);
}

void Totals::add(Sum sum, std::string_view name, std::int64_t amount) {
    if (amount == 0) return;
    auto entry = sums_[sum].find(name);
    if (entry == sums_[sum].end()) entry = sums_[sum].emplace(name, 0).first;
    entry->second += amount;
}

void Totals::add(const Result& result, double heft) {
    add(Sum::results, name_of(result.decision()), 1);
    add(Sum::suspect, "", result.suspect.empty() ? 0 : 1);
    const Verdict* verdict = result.verdict();
    if (verdict == nullptr) return;
    for (const Piece& piece : verdict->judged()) {
        if (piece.is_repeat) continue;
        add(piece.decision == Decision::accept ? Sum::accepted : Sum::rejected, kind_of(*verdict, piece), 1);
        const double cells = cells_covered(piece, verdict->piece_classes != nullptr);
        add(Sum::milligrams, name_of(piece.decision), std::llround(heft * cells * std::sqrt(cells)));
    }
}

void Totals::add(const Fates& fates) {
    if (fates.plc) add(Sum::plc, name_of(*fates.plc), 1);
    for (const ShotFate fate : fates.shots) add(Sum::shots, name_of(fate), 1);
}

void Totals::add(const Totals& other) {
    for (const Sum sum : all<Sum>) {
        for (const auto& [name, amount] : other.sums_[sum]) add(sum, name, amount);
    }
}

std::int64_t Totals::of(Sum sum, std::string_view name) const {
    const auto entry = sums_[sum].find(name);
    return entry == sums_[sum].end() ? 0 : entry->second;
}

std::int64_t Totals::of(Sum sum) const {
    const auto amounts = std::views::values(sums_[sum]);
    return std::accumulate(amounts.begin(), amounts.end(), std::int64_t{0});
}

std::string_view kind_of(const Verdict& verdict, const Piece& piece) {
    if (verdict.piece_classes) return verdict.class_of(piece);
    const auto* most = std::ranges::max_element(piece.classes);
    if (!verdict.class_names || *most == 0) return {};
    return verdict.class_names->begin()[most - piece.classes.begin()];
}

double cells_covered(const Piece& piece, bool is_classified) {
    return is_classified ? piece.area : std::pow(std::sqrt(piece.area) + 1, 2);
}

}  // namespace oresight
