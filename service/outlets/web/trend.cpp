#include "service/outlets/web/trend.hpp"

#include <algorithm>

#include "service/domain/totals.hpp"

namespace oresight::web {
namespace {

constexpr std::chrono::seconds slot_length(2);
constexpr std::int64_t slots_kept = std::chrono::minutes(15) / slot_length;

Json mean(double total, double count) {
    return count > 0 ? Json(total / count) : Json();
}

double cells_in_view(const LaneStatus& lane) {
    return static_cast<double>(lane.frame_size.value_or(Size()).pixels()) /
           std::pow(lane.recipe->model->sampling.step, 2);
}

}  // namespace

void Trend::add(const Result& result) {
    const std::scoped_lock lock(mutex_);
    const std::int64_t number = age() / slot_length;
    if (slots_.empty() || slots_.back().number != number) slots_.push_back({number});
    if (std::ssize(slots_) > slots_kept + 1) slots_.pop_front();
    Slot& slot = slots_.back();
    ++slot.decisions[result.decision()];

    const Verdict* verdict = result.verdict();
    if (verdict == nullptr) return;
    slot.total_latency += result.publication->latency;
    slot.worst_latency = std::max(slot.worst_latency, result.publication->latency);
    for (const Piece& piece : verdict->judged()) {
        slot.cells += cells_covered(piece, verdict->piece_classes != nullptr);
        if (piece.is_repeat) continue;
        ++slot.pieces[piece.decision];
        slot.total_grade += piece.grade();
    }
}

void Trend::note_firings(std::vector<std::uint64_t> firings) {
    const std::scoped_lock lock(mutex_);
    firings_.emplace_back(age(), std::move(firings));
    while (age() - firings_.front().first > std::chrono::minutes(1)) firings_.pop_front();
}

std::vector<std::uint64_t> Trend::latest_firings(std::vector<std::uint64_t> firings) const {
    const std::scoped_lock lock(mutex_);
    const std::vector<std::uint64_t>& earlier = firings_.empty() ? firings : firings_.front().second;
    std::ranges::transform(firings, earlier, firings.begin(),
                           [](auto now, auto then) { return now - std::min(now, then); });
    return firings;
}

std::vector<Trend::Slot> Trend::slots_since(std::int64_t first) const {
    const std::scoped_lock lock(mutex_);
    return {std::ranges::lower_bound(slots_, first, {}, &Slot::number), slots_.end()};
}

Json Trend::summary(std::chrono::seconds time, const LaneStatus& lane) const {
    using enum Decision;
    const Clock::duration now = age();
    const std::int64_t first = std::max<std::int64_t>((now - time) / slot_length, 0);
    Slot sum;
    for (const Slot& slot : slots_since(first)) {
        for (const Decision decision : all<Decision>) {
            sum.decisions[decision] += slot.decisions[decision];
            sum.pieces[decision] += slot.pieces[decision];
        }
        sum.cells += slot.cells;
    }
    Json json;
    for (const Decision decision : all<Decision>) {
        json[std::string(name_of(decision))] = sum.decisions[decision];
    }
    const double seconds = std::max(Seconds(now - first * slot_length).count(), 1.0);
    json["pairs_per_s"] = (sum.verdicts() + sum.decisions[fault]) / seconds;
    json["pieces_per_s"] = sum.all_pieces() / seconds;
    json["pieces"] = {{"accept", sum.pieces[accept]}, {"reject", sum.pieces[reject]}};
    if (lane.frame_size) json["coverage"] = mean(sum.cells, sum.verdicts() * cells_in_view(lane));
    return json;
}

Json Trend::history(const LaneStatus& lane) const {
    const std::int64_t current = age() / slot_length;
    const std::int64_t first = std::max<std::int64_t>(current - slots_kept, 0);
    std::vector<Slot> slots(static_cast<std::size_t>(current - first));
    for (const Slot& slot : slots_since(first)) {
        if (slot.number < current) slots.begin()[slot.number - first] = slot;
    }

    Json json{{"slot_s", slot_length.count()}};
    for (const char* key :
         {"pairs_per_s", "pieces_per_s", "coverage", "grade", "latency_ms", "worst_latency_ms"}) {
        json[key] = Json::array();
    }
    for (const Slot& slot : slots) {
        const double verdicts = slot.verdicts();
        json["pairs_per_s"].push_back((verdicts + slot.decisions[Decision::fault]) /
                                      Seconds(slot_length).count());
        json["pieces_per_s"].push_back(slot.all_pieces() / Seconds(slot_length).count());
        json["coverage"].push_back(mean(slot.cells, verdicts * cells_in_view(lane)));
        json["grade"].push_back(mean(slot.total_grade, slot.all_pieces()));
        json["latency_ms"].push_back(mean(in_ms(slot.total_latency), verdicts));
        json["worst_latency_ms"].push_back(mean(in_ms(slot.worst_latency), std::min(verdicts, 1.0)));
    }
    return json;
}

}  // namespace oresight::web
