#include "service/outlets/web/trend.hpp"

#include <algorithm>
#include <numeric>

namespace oresight::web {
namespace {

constexpr std::chrono::seconds slot_length(2);
constexpr std::int64_t slots_kept = std::chrono::minutes(15) / slot_length;
constexpr std::size_t pieces_kept = 1000;

Json mean(double total, double count) {
    return count > 0 ? Json(total / count) : Json();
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
    if (recipe_hash_ != verdict->recipe_hash) {
        recipe_hash_ = verdict->recipe_hash;
        pieces_.clear();
    }
    for (const Piece& piece : verdict->judged()) {
        ++slot.pieces;
        slot.total_grade += piece.grade();
        pieces_.push_back({piece.sum(), static_cast<float>(piece.grade())});
        if (pieces_.size() > pieces_kept) pieces_.pop_front();
    }
}

std::vector<Trend::Slot> Trend::slots_since(std::int64_t first) const {
    const std::scoped_lock lock(mutex_);
    return {std::ranges::lower_bound(slots_, first, {}, &Slot::number), slots_.end()};
}

Json Trend::summary(std::chrono::seconds time) const {
    const Clock::duration now = age();
    const std::int64_t first = std::max<std::int64_t>((now - time) / slot_length, 0);
    const std::vector<Slot> slots = slots_since(first);
    Json json;
    double pairs = 0;
    for (const Decision decision : all<Decision>) {
        std::uint64_t count = 0;
        for (const Slot& slot : slots) count += slot.decisions[decision];
        json[std::string(name_of(decision))] = count;
        pairs += static_cast<double>(count);
    }
    json["pairs_per_s"] = pairs / std::max(Seconds(now - first * slot_length).count(), 1.0);
    return json;
}

Json Trend::history() const {
    using enum Decision;
    const std::int64_t current = age() / slot_length;
    const std::int64_t first = std::max<std::int64_t>(current - slots_kept, 0);
    std::vector<Slot> slots(static_cast<std::size_t>(current - first));
    for (const Slot& slot : slots_since(first)) {
        if (slot.number < current) slots.begin()[slot.number - first] = slot;
    }

    Json json{{"slot_s", slot_length.count()}};
    for (const char* key : {"pairs_per_s", "grade", "latency_ms", "worst_latency_ms", "sums", "grades"}) {
        json[key] = Json::array();
    }
    for (const Slot& slot : slots) {
        const double verdicts =
            slot.decisions[accept] + slot.decisions[reject] + slot.decisions[mixed] + slot.decisions[empty];
        json["pairs_per_s"].push_back((verdicts + slot.decisions[fault]) / Seconds(slot_length).count());
        json["grade"].push_back(mean(slot.total_grade, slot.pieces));
        json["latency_ms"].push_back(mean(1000 * Seconds(slot.total_latency).count(), verdicts));
        json["worst_latency_ms"].push_back(
            mean(1000 * Seconds(slot.worst_latency).count(), std::min(verdicts, 1.0)));
    }
    std::unique_lock lock(mutex_);
    const std::deque<Sample> pieces = pieces_;
    const std::string recipe_hash = recipe_hash_;
    lock.unlock();
    json["recipe_hash"] = recipe_hash;
    for (const Sample& piece : pieces) {
        json["sums"].push_back(piece.sum);
        json["grades"].push_back(piece.grade);
    }
    return json;
}

}  // namespace oresight::web
