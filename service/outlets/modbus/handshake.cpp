#include "service/outlets/modbus/handshake.hpp"

namespace oresight::modbus {
namespace {

constexpr int tickets = 65535;
constexpr std::chrono::seconds alarm_lasts(10);

bool calls_for_ejection(const Result& result, const Rules& rules) {
    const Action action = result.fault() != nullptr ? rules.on_fault
                          : result.suspect.empty()  ? Action::decide
                                                    : rules.on_suspect;
    return action == Action::decide ? result.decision() == rules.eject_on : action == Action::eject;
}

}  // namespace

Handshake::Handshake(const Rules& rules, Seq first_seq, AlarmSwitch alarm)
    : rules_(rules),
      alarm_(std::move(alarm)),
      has_plc_(rules.eject_on.has_value()),
      last_ticket_(static_cast<std::uint16_t>(first_seq % tickets)) {}

void Handshake::add(const Result& result) {
    const std::scoped_lock lock(mutex_);
    last_ticket_ = static_cast<std::uint16_t>(last_ticket_ % tickets + 1);
    queue_.push_back({result, last_ticket_, Clock::now()});
    tally_.add(result);
    drop_stale();
}

// The oldest go first, since their stones are the likeliest to have passed.
void Handshake::drop_stale() {
    const auto now = Clock::now();
    while (queue_.size() > rules_.queue ||
           (!queue_.empty() && now - queue_.front().queued > rules_.max_age)) {
        queue_.pop_front();
        has_overrun_ = true;
        ++losses_.missed;
        note_loss("results are not acknowledged in time, so stones go unsorted; check the PLC and its link");
    }
}

void Handshake::note_loss(const char* advice) {
    if (!has_plc_) return;
    last_loss_ = Clock::now();
    alarm_.raise(advice);
}

Handshake::View Handshake::show() {
    const std::scoped_lock lock(mutex_);
    drop_stale();
    View view{std::nullopt, queue_.size(), has_overrun_, losses_, tally_};
    if (queue_.empty()) return view;

    Entry& entry = queue_.front();

    // The stone falls on while its result waits here.
    const Publication& publication = entry.result.publication.value();
    const auto now = Clock::now();
    const bool is_late = now > publication.due || now - publication.first_arrival > rules_.max_age;
    if (!std::exchange(entry.was_shown, true) && is_late && !publication.late &&
        entry.queued - publication.first_arrival <= rules_.max_age) {
        view.losses.read_late = ++losses_.read_late;
        note_loss("results are read too late to eject, so stones go unsorted; shorten the PLC's cycle");
    }
    view.offer = {entry.result, entry.ticket,
                  std::chrono::floor<Milliseconds>(now - publication.first_arrival), is_late,
                  !is_late && calls_for_ejection(entry.result, rules_)};
    return view;
}

void Handshake::acknowledge(std::uint16_t ticket) {
    const std::scoped_lock lock(mutex_);
    if (queue_.empty() || !queue_.front().was_shown || queue_.front().ticket != ticket) return;
    queue_.pop_front();
    has_plc_ = true;
    if (last_loss_ && Clock::now() - *last_loss_ > alarm_lasts) {
        last_loss_.reset();
        alarm_.clear();
    }
}

void Handshake::clear_overrun() {
    const std::scoped_lock lock(mutex_);
    has_overrun_ = false;
}

std::optional<Handshake::Losses> Handshake::losses() {
    const std::scoped_lock lock(mutex_);
    drop_stale();
    return has_plc_ ? std::optional(losses_) : std::nullopt;
}

}  // namespace oresight::modbus
