#include "service/pipeline/lane.hpp"

#include <algorithm>

#include "service/base/log.hpp"
#include "service/base/ticker.hpp"

namespace oresight {
namespace {

constexpr std::size_t bytes_for_a_side = 128 * megabyte;
constexpr std::size_t huge_frame_bytes = 64 * megabyte;

// A shared buffer has to be copied for it.
constexpr Milliseconds preview_period(200);

std::shared_ptr<Evidence> hold(const Payload& payload, const Budget& budget) {
    Reservation room = budget.try_reserve(payload.bytes.size());
    return room ? std::make_shared<Evidence>(payload, std::move(room)) : std::make_shared<Evidence>();
}

Each<Side, Budget> for_each_side(Budget::Amount limit) {
    return {Budget(limit), Budget(limit)};
}

Clock::duration tick_period(Milliseconds pair_timeout) {
    return std::clamp(pair_timeout / 40, Milliseconds(1), Milliseconds(100));
}

}  // namespace

Lane::Lane(LaneSettings settings, SharedRecipe recipe, Engine& engine, Supervision& supervision, Sink sink)
    : settings_(std::move(settings)),
      engine_(engine),
      progress_(supervision.progress),
      sink_(std::move(sink)),
      pool_([&engine](std::size_t bytes) { return engine.allocate(bytes); }),
      admitted_(for_each_side({static_cast<std::size_t>(settings_.workers) + 2, bytes_for_a_side})),
      evidence_(for_each_side({256, bytes_for_a_side})),
      previews_(for_each_side({3, 2 * max_payload_bytes})),
      huge_frames_({.frames = 4, .bytes = max_payload_bytes}),
      recipe_(std::move(recipe)),
      pairing_(settings_.pair_timeout, tick_period(settings_.pair_timeout)),
      triggers_(supervision.alarms, settings_.name, settings_.pair_timeout) {
    engine.preload(recipe_->model);
    for (int worker = 0; worker < settings_.workers; ++worker) workers_.emplace_back([this] { work(); });
    last_tick_ = Clock::now();
    timer_ = every(tick_period(settings_.pair_timeout), [this] { tick(); });
}

void Lane::finish() {
    timer_ = {};
    jobs_.close();
    workers_.clear();
    const std::scoped_lock lock(mutex_);
    pairing_.give_up();
    hand_on_finished();
}

void Lane::submit(Frame frame) {
    std::unique_lock lock(mutex_);
    if (const auto since = stalled_since(frame.arrival)) frame.earliest = std::min(frame.earliest, *since);
    triggers_.note_frame(frame);
    auto pair = pairing_.add(frame, recipe_);
    if (!pair) ++late_partners_;
    if (pair && !pair->halves[other(frame.side)]) begin(*pair);
    hand_on_finished();
    lock.unlock();
    if (!pair) return;
    ++backlog_;
    jobs_.push({std::move(pair), std::move(frame)});
}

void Lane::begin(Pair& pair) {
    pair.is_sample = settings_.monitor != nullptr && !pair.is_stale && settings_.monitor->begin_pair();
    pair.is_preview = settings_.keeps_previews && Clock::now() >= next_preview_;
    if (pair.is_preview) next_preview_ = Clock::now() + preview_period;
}

Reservation Lane::admit(Side side, std::size_t bytes, Each<Side, bool> held_up) {
    if (Reservation lease = admitted_[side].try_reserve(bytes)) return lease;
    const Pause paused = pause(held_up);
    return admitted_[side].reserve(bytes);
}

HostMemory Lane::allocate(std::size_t bytes) {
    if (const int generation = engine_.generation(); pool_generation_.exchange(generation) != generation) {
        pool_.renew();
    }
    return pool_.take(bytes);
}

Pause Lane::pause(Each<Side, bool> sides) {
    const auto change = [this, sides](int by) {
        for (const Side side : both_sides) pauses_[side] += sides[side] ? by : 0;
    };
    change(1);
    return {this, [change](const void* /*lane*/) { change(-1); }};
}

void Lane::expect(const Frame& unfinished) {
    const std::scoped_lock lock(mutex_);
    pairing_.expect(unfinished);
    hand_on_finished();
}

void Lane::change_recipe(SharedRecipe recipe, NewFrameSize new_size) {
    engine_.preload(recipe->model);
    const std::scoped_lock lock(mutex_);
    if (recipe->cameras != recipe_->cameras) throw Error("a change of 'cameras' needs a restart");
    if (frame_size_ && (!recipe->frame_size || new_size == NewFrameSize::mistaken)) {
        for (const Side side : sides_of(recipe->cameras)) recipe->require_fit(side, *frame_size_);
    }
    recipe_.swap(recipe);
}

void Lane::work() {
    Engine::Worker seat(engine_);
    while (auto job = jobs_.pop()) {
        const Progress::Step step(progress_, "inspecting a frame");
        auto [finding, picture] = inspect(*job, seat);
        job->frame.fetch = nullptr;  // frees its place for the next frame
        --backlog_;
        const std::array held{finding.evidence, finding.preview};
        const auto* measured = std::get_if<Engine::Measured>(&finding.outcome);
        const auto measurement = measured != nullptr ? std::optional(measured->measurement) : std::nullopt;
        {
            const std::scoped_lock lock(mutex_);
            frame_size_ = measurement ? std::optional(finding.size) : std::nullopt;
            job->pair->halves[job->frame.side]->finding = std::move(finding);
            hand_on_finished();
        }
        if (measurement) show_monitor(*job, picture.view, *measurement);
        picture = {};
        job.reset();
        for (const auto& copy : held) {
            if (copy.use_count() > 1) {
                copy->stop_borrowing([this](std::size_t bytes) { return allocate(bytes); });
            }
        }
    }
}

void Lane::show_monitor(const Job& job, const ImageView& frame, Measurement measured) const try {
    if (settings_.monitor == nullptr || job.frame.is_stale) return;
    const Recipe& recipe = *job.pair->recipe;
    settings_.monitor->observe({recipe.model, job.frame.side, frame}, recipe, measured, job.pair->is_sample);
} catch (const std::exception& error) {
    log::warning("lane {}: a frame's health was not checked: {}", settings_.name, error.what());
}

std::pair<Finding, Picture> Lane::inspect(const Job& job, Engine::Worker& seat) {
    const Frame& frame = job.frame;
    const Recipe& recipe = *job.pair->recipe;
    Finding finding;
    Picture picture;
    Reservation turn;  // without it, every worker could hold gigabytes at once
    const Allocate allocate_in_turn = [&](std::size_t bytes) {
        if (bytes > huge_frame_bytes && !turn) turn = huge_frames_.reserve(bytes);
        return allocate(bytes);
    };
    try {
        const Payload payload = frame.fetch(allocate_in_turn);
        if (settings_.keeps_evidence) finding.evidence = hold(payload, evidence_[frame.side]);
        if (job.pair->is_preview) finding.preview = hold(payload, previews_[frame.side]);
        picture = decode(payload, recipe.decoding, allocate_in_turn);
        finding.size = picture.view.size;
        recipe.require_fit(frame.side, finding.size);
        const Cores cores = backlog_ <= both_sides.size() ? Cores::idle : Cores::one;
        finding.outcome = seat.inspect({recipe.model, frame.side, picture.view, cores}, picture.owner);
    } catch (const std::exception& error) {
        Fault& fault = finding.outcome.emplace<Fault>(fault_from(error));
        fault.message = frame.about(fault.message);
    }
    if (turn) picture.owner = both(picture.owner, turn);
    return {std::move(finding), std::move(picture)};
}

// A frame that comes just after the whole process has stood still may have been waiting all that time.
std::optional<Clock::time_point> Lane::stalled_since(Clock::time_point now) {
    constexpr Milliseconds shortest_stall(250);
    if (now - last_tick_ > tick_period(settings_.pair_timeout) + shortest_stall) {
        stall_start_ = last_tick_;
        caught_up_at_ = now + shortest_stall;
    }
    return now < caught_up_at_ ? std::optional(stall_start_) : std::nullopt;
}

void Lane::tick() {
    const std::scoped_lock lock(mutex_);
    const auto now = Clock::now();
    stalled_since(now);
    // After such a stall, the sources need a moment to catch up.
    const auto passed =
        std::min(now - std::exchange(last_tick_, now), 2 * tick_period(settings_.pair_timeout));
    for (const Side side : both_sides) {
        if (pauses_[side] == 0) pairing_.listened_to(side, passed);
    }
    if (pauses_[Side::front] == 0 && pauses_[Side::back] == 0) triggers_.listened(passed);
    hand_on_finished();
}

void Lane::hand_on_finished() {
    while (const auto pair = pairing_.take_finished()) {
        triggers_.note_pair(*pair);
        std::optional<Result> result = pair->is_late_partner() ? std::nullopt : std::optional(pair->result());
        if (result && settings_.monitor != nullptr && !pair->is_stale) {
            result->suspect = settings_.monitor->note(
                {*result,
                 pair->first_arrival(),
                 {pair->has_usable_frame(Side::front), pair->has_usable_frame(Side::back)}});
        }
        sink_(*pair, std::move(result));
    }
}

}  // namespace oresight
