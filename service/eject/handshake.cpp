#include "service/eject/handshake.hpp"

namespace oresight::eject {
namespace {

constexpr int tickets = 65535;
constexpr std::chrono::seconds alarm_lasts(10);

}  // namespace

Handshake::Handshake(const Policy& policy, std::size_t capacity, Seq first_seq, AlarmSwitch alarm)
    : policy_(policy),
      capacity_(capacity),
      alarm_(std::move(alarm), alarm_lasts),
      last_ticket_(static_cast<std::uint16_t>(first_seq % tickets)) {}

void Handshake::add(const Result& result, Clock::time_point now) {
    const std::scoped_lock lock(mutex_);
    last_ticket_ = static_cast<std::uint16_t>(last_ticket_ % tickets + 1);
    // Frames are shed in bursts, which would push the verdicts between them out of the queue.
    const bool is_shed = result.fault() != nullptr && result.fault()->code == FaultCode::overloaded;
    const bool gives_way = is_shed || policy_.is_late(result, now);
    (gives_way ? spare_ : queue_).push_back({result, last_ticket_, now, gives_way});
    tally_.add(result);
    withdraw_old(now);
}

// The oldest go first, since their stones are the likeliest to have passed.
void Handshake::withdraw_old(Clock::time_point now) {
    for (auto* queue : {&spare_, &queue_}) {
        while (!queue->empty() &&
               (queue_.size() + spare_.size() > capacity_ || now - queue->front().queued > policy_.max_age)) {
            withdraw_first(*queue, now);
        }
    }
}

void Handshake::withdraw_first(std::deque<Entry>& queue, Clock::time_point now) {
    if (!queue.front().gives_way) {
        has_overrun_ = true;
        ++losses_.missed;
        note_loss("results are not acknowledged in time, so stones go unsorted; check the PLC and its link",
                  now);
    }
    settle_first(queue, PlcFate::missed);
}

void Handshake::settle_first(std::deque<Entry>& queue, PlcFate fate) {
    if (has_plc()) fates_.push_back({queue.front().result.publication->seq, fate});
    queue.pop_front();
}

void Handshake::note_loss(const char* advice, Clock::time_point now) {
    if (has_plc()) alarm_.raise(advice, now);
}

Handshake::View Handshake::show(std::optional<Client> reader, Clock::time_point now) {
    const std::scoped_lock lock(mutex_);
    withdraw_old(now);
    if (queue_.empty() && !spare_.empty()) {
        queue_.push_back(std::move(spare_.front()));
        spare_.pop_front();
    }
    std::optional<Offer> offer;
    if (!queue_.empty()) {
        Entry& entry = queue_.front();
        entry.was_shown = true;
        if (reader) note_read(entry, *reader, now);
        offer = {entry.result, entry.ticket,
                 std::chrono::floor<Milliseconds>(now - entry.result.publication->exposure),
                 policy_.is_late(entry.result, now), policy_.fires(entry.result, now)};
    }
    return {std::move(offer), queue_.size() + spare_.size(), has_overrun_, losses_, tally_};
}

// A display's read fires nothing, and which client is the PLC may show only when it acknowledges.
void Handshake::note_read(Entry& entry, Client reader, Clock::time_point now) {
    if (!policy_.is_late(entry.result, now)) {
        entry.read_in_time_by.insert(reader);
    } else if (!entry.read_in_time_by.contains(reader)) {
        entry.was_read_late = true;
        if (entry.read_in_time_by.empty() || reader == plc_) count_late_read(entry, now);
    }
}

void Handshake::count_late_read(Entry& entry, Clock::time_point now) {
    if (entry.gives_way || std::exchange(entry.is_counted_late, true)) return;
    ++losses_.read_late;
    note_loss("results are read too late to eject, so stones go unsorted; shorten the PLC's cycle", now);
}

void Handshake::acknowledge(std::uint16_t ticket, Client client, Clock::time_point now) {
    const std::scoped_lock lock(mutex_);
    if (queue_.empty() || !queue_.front().was_shown || queue_.front().ticket != ticket) return;
    plc_ = client;
    Entry& entry = queue_.front();
    const bool was_late = entry.was_read_late && !entry.read_in_time_by.contains(client);
    if (was_late) count_late_read(entry, now);
    settle_first(queue_, was_late ? PlcFate::late : PlcFate::taken);
    alarm_.end_if_old(now);
}

void Handshake::clear_overrun() {
    const std::scoped_lock lock(mutex_);
    has_overrun_ = false;
}

std::optional<Handshake::Losses> Handshake::losses(Clock::time_point now) {
    const std::scoped_lock lock(mutex_);
    withdraw_old(now);
    return has_plc() ? std::optional(losses_) : std::nullopt;
}

std::vector<Fates> Handshake::take_fates(Clock::time_point now) {
    const std::scoped_lock lock(mutex_);
    withdraw_old(now);
    return std::exchange(fates_, {});
}

void Handshake::give_up() {
    const std::scoped_lock lock(mutex_);
    for (auto* queue : {&spare_, &queue_}) {
        while (!queue->empty()) settle_first(*queue, PlcFate::missed);
    }
}

}  // namespace oresight::eject
