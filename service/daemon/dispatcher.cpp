#include "service/daemon/dispatcher.hpp"

#include "service/base/log.hpp"

namespace oresight {

struct Dues {
    Reservation place;
    std::string frame;
    Answers::Requesters requesters;
    PairKeeper::Claim pictures;
};

namespace {

std::shared_ptr<Archive> make_archive(const LaneConfig& lane, const Path& state, Alarms& alarms) {
    if (!lane.archive) return nullptr;
    return std::make_shared<Archive>(state, lane.name, *lane.archive, alarms);
}

}  // namespace

Dispatcher::Dispatcher(const LaneConfig& lane, const Config& config, Recorder& recorder, Alarms& alarms,
                       Progress& folder_calls)
    : lane_(lane.name),
      time_limit_(lane.time_limit()),
      geometry_(lane.geometry.value_or(Geometry())),
      recorder_(recorder),
      nozzles_(lane.nozzles ? std::make_unique<LaneNozzles>(lane, config.state, alarms) : nullptr),
      ages_(alarms, lane.name),
      keeper_(make_archive(lane, config.state, alarms)) {
    if (config.modbus) {
        handshake_.emplace(lane.policy, lane.plc_queue, recorder.feed().newest(),
                           AlarmSwitch(alarms, "plc_too_slow", lane_));
    }
    if (const auto* watch = std::get_if<WatchSettings>(&lane.source)) {
        judged_files_.emplace(recorder.ledger(*this), watch->root, watch->after,
                              AlarmSwitch(alarms, "cleanup_failed", lane_), folder_calls);
    }
}

void Dispatcher::wait_for_room() const {
    if (!handshake_ && !nozzles_) std::ignore = unpublished_.reserve(0);
}

void Dispatcher::record_fates(Clock::time_point now) {
    std::vector<Fates> settled;
    if (handshake_) settled = handshake_->take_fates(now);
    if (nozzles_) std::ranges::move(nozzles_->bank().take_fates(), std::back_inserter(settled));
    std::vector<Change> changes;
    for (Fates& fates : settled) {
        const Change::Account account = accounts_.of(fates.seq);
        auto change = std::ranges::find(changes, account, &Change::account);
        if (change == changes.end()) change = changes.insert(change, {.recipient = this, .account = account});
        change->fates.push_back(std::move(fates));
    }
    for (Change& change : changes) recorder_.submit(std::move(change));
}

void Dispatcher::record_last_fates() {
    if (handshake_) handshake_->give_up();
    if (nozzles_) nozzles_->bank().stop();
    record_fates(Clock::now());
}

void Dispatcher::finish() {
    if (nozzles_) nozzles_->save();
    keeper_.finish();
    judged_files_.reset();
}

void Dispatcher::dispatch(Pair& pair, std::optional<Result> result) {
    Change change{.recipient = this,
                  .dues = std::make_shared<Dues>(Dues{unpublished_.overdraw(0), pair.any_half().frame.id})};
    for (const SharedHalf& half : pair.halves) {
        if (!half) continue;
        Receipt receipt = std::move(half->frame.receipt);
        change.dues->requesters[half->frame.side] = std::move(receipt.requester);
        std::ranges::move(receipt.marks, std::back_inserter(change.marks));
    }
    if (!result) return recorder_.submit(std::move(change));

    const auto now = Clock::now();
    change.dues->pictures = keeper_.claim(pair, *result);
    log_fault(*result, now);
    change.record = record_of(pair, std::move(*result), now);

    Record& record = *change.record;
    std::optional<eject::Plan> plan;
    if (nozzles_) plan = nozzles_->plan(pair, *record.result);

    const Sequence::Turn turn = recorder_.sequence().next();
    record.seq = record.result->publication->seq = turn.seq;
    record.time = record.result->publication->time = wall_now();
    record.previous = turn.previous;
    const Recipe& recipe = *pair.treatment().recipe;
    change.account = {std::chrono::floor<Minute::duration>(record.time), recipe.name,
                      geometry_.heft(recipe.model->sampling.step)};
    accounts_.note(turn.seq, change.account);
    if (handshake_) {
        recorder_.sequence().note_shown(turn.seq);
        handshake_->add(*record.result, now);
    }
    recorder_.submit(std::move(change));
    if (!plan) return;
    plan->seq = turn.seq;
    nozzles_->bank().add(std::move(*plan));
}

std::shared_ptr<Record> Dispatcher::record_of(const Pair& pair, Result result, Clock::time_point now) {
    Publication& publication = result.publication.emplace(
        Publication{.lane = lane_,
                    .latency = std::chrono::ceil<Microseconds>(now - pair.last_arrival()),
                    .trigger = pair.any_half().frame.number,
                    .exposure = pair.exposure()});
    if (time_limit_) publication.due = publication.exposure + *time_limit_;
    if (pair.is_stale()) publication.due = Clock::time_point::min();
    publication.late = now > publication.due;
    if (!pair.is_stale() && !result.is_closing) ages_.note(result, now);

    auto record =
        std::make_shared<Record>(Record{.lane = lane_, .frame = result.frame, .decision = result.decision()});
    record->result = std::move(result);
    return record;
}

void Dispatcher::log_fault(const Result& result, Clock::time_point now) {
    constexpr int lines_a_minute = 10;
    const Fault* fault = result.fault();
    if (fault == nullptr) return;
    if (now - log_window_start_ > std::chrono::minutes(1)) {
        log_window_start_ = now;
        faults_in_log_window_ = 0;
    }
    if (faults_in_log_window_ == lines_a_minute) return;
    log::warning("lane {}: frame {}: {}: {}{}", lane_, result.frame, name_of(fault->code), fault->message,
                 ++faults_in_log_window_ == lines_a_minute
                     ? " (further faults this minute are only in the journal)"
                     : "");
}

void Dispatcher::note_published(const Record* record, Dues& dues) {
    if (record == nullptr) return answers_.give_again(dues.frame, dues.requesters);
    answers_.give(*record, dues.requesters);
    keeper_.note_published(*record, std::move(dues.pictures));
}

void Dispatcher::note_durable(std::span<const FileMark> marks, Seq seq) {
    judged_files_->note_durable(marks, seq);
}

}  // namespace oresight
