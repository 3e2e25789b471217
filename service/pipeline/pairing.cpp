#include "service/pipeline/pairing.hpp"

namespace oresight {

Pairing::SharedPair Pairing::add(Frame& frame, const SharedRecipe& recipe) {
    if (const auto known = by_id_.find(frame.id); known != by_id_.end()) {
        const Wait wait = *known->second;
        if (frame.side == wait.awaited && !is_of_another_batch(wait, frame)) {
            forget(known->second);
            if (!wait.pair) {
                close_late_partner(wait, frame);
                return nullptr;
            }
            wait.pair->add(frame);
            return closed_.emplace_back(wait.pair);
        }
        displace(known->second, frame);
    }
    auto pair = std::make_shared<Pair>(Pair{frame.id, recipe});
    pair->add(frame);
    if (recipe->cameras == 1) {
        closed_.push_back(pair);
    } else {
        start_waiting(pair, frame);
    }
    return pair;
}

// Nobody timed the files that came while the daemon was down, so their own times have to do. Two old files
// under a fresh name still pair, since a recording may be copied in one folder after the other.
bool Pairing::is_of_another_batch(const Wait& wait, const Frame& frame) const {
    if (!wait.history || !frame.history || !(wait.is_stale || frame.is_stale)) return false;
    const bool may_be_copied_in =
        wait.is_stale && frame.is_stale && !wait.history->reuses_name && !frame.history->reuses_name;
    return !may_be_copied_in && std::chrono::abs(wait.history->written - frame.history->written) > timeout_;
}

void Pairing::displace(Position wait, const Frame& newcomer) {
    if (const SharedPair& pair = wait->pair) {
        const std::string& waiting = pair->halves[other(wait->awaited)]->origin;
        if (newcomer.side == wait->awaited) {
            pair->fault = missing(wait->awaited,
                                  fmt::format("was written within {} ms of {}", timeout_.count(), waiting));
        } else if (newcomer.origin == waiting) {
            pair->fault = {FaultCode::duplicate, fmt::format("{} came again before its partner", waiting)};
        } else {
            pair->fault = {FaultCode::duplicate, fmt::format("{} came while {} was waiting for its partner",
                                                             newcomer.origin, waiting)};
        }
        closed_.push_back(pair);
    }
    forget(wait);
}

void Pairing::start_waiting(const SharedPair& pair, const Frame& first) {
    const Side awaited = other(first.side);
    auto& waits = waits_[awaited];
    by_id_[pair->id] = waits.insert(waits.end(), {pair->id, awaited, listened_[awaited] + patience_, pair,
                                                  first.is_stale, first.history});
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
    for (const Receipt& receipt : pair->receipts) {
        if (receipt.asker) wait->asking_connection = receipt.asker->connection();
    }
    wait->fault = std::make_shared<Record>();
    pair->receipts.push_back(
        {.on_published = [fault = wait->fault](const Record& record) { *fault = record; }});
    closed_.push_back(pair);
    restart(wait);
}

void Pairing::close_late_partner(const Wait& wait, Frame& frame) {
    for (Receipt& receipt : frame.receipts) {
        const auto asker = std::move(receipt.asker);
        if (!asker || asker->connection() == wait.asking_connection) continue;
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

void Pairing::expect(const Frame& unfinished) {
    const auto known = by_id_.find(unfinished.id);
    if (known == by_id_.end()) return;
    if (unfinished.side != known->second->awaited) {
        displace(known->second, unfinished);
    } else if (known->second->pair) {
        restart(known->second);
    }
}

void Pairing::give_up() {
    by_id_.clear();
    for (auto& waits : waits_) {
        for (const Wait& wait : std::exchange(waits, {})) {
            if (!wait.pair || wait.history) continue;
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
