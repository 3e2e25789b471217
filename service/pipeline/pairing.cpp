#include "service/pipeline/pairing.hpp"

#include <algorithm>

namespace oresight {

Pairing::SharedPair Pairing::add(Frame& frame, const SharedRecipe& recipe) {
    if (const auto known = by_id_.find(frame.id); known != by_id_.end()) {
        const Wait wait = *known->second;
        forget(known->second);
        if (wait.pair) closed_.push_back(wait.pair);
        if (frame.side == wait.awaited) {
            wait.pair ? wait.pair->add(frame) : close_late_partner(wait, frame);
            return wait.pair;
        }
        if (wait.pair) {
            const std::string& first = wait.pair->halves[frame.side]->origin;
            wait.pair->fault = {
                FaultCode::duplicate,
                first == frame.origin
                    ? fmt::format("{} came again before its partner", first)
                    : fmt::format("{} came while {} was waiting for its partner", frame.origin, first)};
        }
    }
    auto pair = std::make_shared<Pair>(Pair{frame.id, recipe});
    pair->add(frame);
    if (recipe->cameras == 1) {
        closed_.push_back(pair);
    } else {
        start_waiting(pair, other(frame.side));
    }
    return pair;
}

void Pairing::start_waiting(const SharedPair& pair, Side awaited) {
    auto& waits = waits_[awaited];
    by_id_[pair->id] = waits.insert(waits.end(), {pair->id, awaited, listened_[awaited] + patience_, pair});
}

void Pairing::restart(Position wait) {
    auto& waits = waits_[wait->awaited];
    wait->deadline = listened_[wait->awaited] + patience_;
    waits.splice(waits.end(), waits, wait);
}

void Pairing::forget(Position wait) {
    by_id_.erase(wait->id);
    waits_[wait->awaited].erase(wait);
}

void Pairing::time_out(Position wait) {
    const SharedPair pair = std::move(wait->pair);
    pair->fault = missing(wait->awaited, fmt::format("within {} ms", timeout_.count()));
    if (!pair->receipts.empty()) wait->asker = pair->receipts.front().asker;
    wait->fault = std::make_shared<Record>();
    pair->receipts.push_back(
        {.on_published = [fault = wait->fault](const Record& record) { *fault = record; }});
    closed_.push_back(pair);
    restart(wait);
}

void Pairing::close_late_partner(const Wait& wait, Frame& frame) {
    for (Receipt& receipt : frame.receipts) {
        const auto asker = std::move(receipt.asker);
        if (!asker || asker == wait.asker.lock()) continue;
        receipt.on_published = [asker, fault = wait.fault](const Record&) { asker->answer(fault->json); };
    }
    closed_.push_back(std::make_shared<Pair>(Pair{.id = frame.id, .receipts = std::move(frame.receipts)}));
}

void Pairing::listened_to(Side side, Clock::duration time) {
    listened_[side] += time;
    auto& waits = waits_[side];
    while (!waits.empty() && waits.front().deadline <= listened_[side]) {
        waits.front().pair ? time_out(waits.begin()) : forget(waits.begin());
    }
}

void Pairing::prolong(const std::string& id) {
    if (const auto known = by_id_.find(id); known != by_id_.end() && known->second->pair)
        restart(known->second);
}

void Pairing::give_up() {
    by_id_.clear();
    for (auto& waits : waits_) {
        for (const Wait& wait : std::exchange(waits, {})) {
            const auto is_file = [](const Receipt& receipt) { return receipt.mark != nullptr; };
            if (!wait.pair || std::ranges::any_of(wait.pair->receipts, is_file)) continue;
            wait.pair->fault = missing(wait.awaited, "before the daemon stopped");
            closed_.push_back(wait.pair);
        }
    }
}

Pairing::SharedPair Pairing::take_finished() {
    if (closed_.empty() || !closed_.front()->is_inspected()) return nullptr;
    SharedPair pair = std::move(closed_.front());
    closed_.pop_front();
    return pair;
}

}  // namespace oresight
