#include "service/pipeline/lane.hpp"

#include <algorithm>

#include "service/pipeline/frame_worker.hpp"

namespace oresight {
namespace {

// Previews are spaced out, since a frame in a shared buffer has to be copied for each.
constexpr Milliseconds preview_period(200);
// So much of a pause's unused time for previews can be spent later.
constexpr Milliseconds longest_saving = 10 * preview_period;
// Every strip behind a gap waits this long, so it is no more than writers that run side by side need.
constexpr Milliseconds longest_overtaking(50);

Clock::duration tick_period(const LaneSettings& settings) {
    return std::clamp(settings.pair_timeout / 40, Milliseconds(1), Milliseconds(100));
}

Clock::duration longest_hold(const LaneSettings& settings) {
    constexpr Milliseconds second(1000);
    return Clock::duration(std::min({settings.time_limit.value_or(second), settings.pair_timeout, second})) /
           4;
}

health::Monitor::Outcome outcome_of(const Pair& pair, const Result& result) {
    health::Monitor::Outcome outcome{result, pair.treatment().recipe->model.get(), pair.exposure(),
                                     pair.is_doubtful};
    for (const Side side : both_sides) {
        const SharedHalf& half = pair.halves[side];
        if (!half || std::holds_alternative<Fault>(half->finding->outcome)) continue;
        outcome.frames[side] = {half->frame.exposure, half->finding->outline};
        outcome.size = half->finding->size;
    }
    if (pair.reach) outcome.strip = strip_number(result.frame).value();
    return outcome;
}

}  // namespace

Lane::Lane(LaneSettings settings, SharedRecipe recipe, Engine& engine, Alarms& alarms, Sink sink)
    : settings_(std::move(settings)),
      engine_(engine),
      sink_(std::move(sink)),
      store_(settings_, engine),
      streams_(alarms, settings_.name),
      recipe_(std::move(recipe)),
      jobs_(settings_.time_limit, settings_.workers),
      pairing_({recipe_->cameras, settings_.pair_timeout, tick_period(settings_), longest_hold(settings_)}),
      strip_order_({std::min<Clock::duration>(longest_hold(settings_), longest_overtaking),
                    3 * settings_.pair_timeout}),
      skips_({alarms, "triggers_skipped", settings_.name}, settings_.pair_timeout) {
    engine.preload(recipe_->model);
    for (int worker = 0; worker < settings_.workers; ++worker) {
        workers_.emplace_back([this](const std::stop_token& stop) { work(stop); });
    }
    timer_ = std::jthread([this](const std::stop_token& stop) { keep_time(stop); });
}

void Lane::finish() {
    timer_ = {};
    for (std::jthread& worker : workers_) worker.request_stop();
    workers_.clear();
    std::unique_lock lock(mutex_);
    pairing_.give_up();
    hand_on_finished();
    if (next_release() < Clock::time_point::max()) hand_on_finished(next_release());
    RightOfWay::Claim no_claim(nullptr);
    do_tasks(lock, no_claim);
    std::vector<Judged> closings;
    streams_.close(closings);
    for (Judged& closing : closings) hand_on(closing);
}

Reservation Lane::admit(Side side, std::size_t bytes, Each<Side, bool> held_up) {
    const Budget& budget = store_.waiting(side);
    Reservation place = budget.try_reserve(bytes);
    if (place) return place;
    const Pause paused = pause(held_up);
    if (!settings_.time_limit) return budget.reserve(bytes);
    while (!place) {
        std::unique_lock lock(mutex_);
        auto oldest = jobs_.make_room(side, Clock::now());
        lock.unlock();
        if (oldest) shed(*oldest);
        place = budget.reserve_within(Milliseconds(oldest ? 0 : 2), bytes);
    }
    return place;
}

void Lane::submit(Frame frame) {
    Fetch fetch = std::exchange(frame.fetch, nullptr);
    const auto half = std::make_shared<Half>(Half{std::move(frame)});
    ++backlog_;
    std::unique_lock lock(mutex_);
    const auto now = Clock::now();
    skips_.note(half->frame);
    const auto release = next_release();
    pairing_.add(half, now);
    if (next_release() < release) holds_pair_.notify_one();
    if (!half->treatment) half->treatment = treatment_for(half->frame, now);
    jobs_.push({half, std::move(fetch)});
    hand_on_finished();
    lock.unlock();
    has_jobs_.notify_one();
}

std::shared_ptr<Treatment> Lane::treatment_for(const Frame& first, Clock::time_point now) {
    const bool is_sample =
        settings_.monitor != nullptr && !first.is_stale && settings_.monitor->begin_pair(now);
    const bool is_stream = recipe_->is_stream();
    if (settings_.keeps_previews && previews_left_ == 0 && now >= next_preview_) {
        previews_left_ = is_stream && frame_size_ ? strips_to_show(*frame_size_) : 1;
        // What a pause has saved goes to the next burst, so that its last pair is shown.
        next_preview_ = is_stream ? now + 5 * preview_period
                                  : std::max(next_preview_, now - longest_saving) + preview_period;
    }
    const int previews = std::exchange(previews_left_, std::max(previews_left_ - 1, 0));
    return std::make_shared<Treatment>(
        Treatment{recipe_, is_sample, previews > 0, previews == 1 || !is_stream});
}

void Lane::expect(const Frame& unfinished) {
    const std::scoped_lock lock(mutex_);
    pairing_.expect(unfinished);
    hand_on_finished();
}

Pause Lane::pause(Each<Side, bool> sides) {
    const auto change = [this, sides](int by) {
        for (const Side side : both_sides) pauses_[side] += sides[side] ? by : 0;
    };
    change(1);
    return {this, [change](const void* /*lane*/) { change(-1); }};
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

Lane::Losses Lane::losses() const {
    const std::scoped_lock lock(mutex_);
    return {pairing_.late_partners(), skips_.skipped()};
}

std::optional<Size> Lane::frame_size() const {
    const std::scoped_lock lock(mutex_);
    return last_size_;
}

void Lane::work(const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] {
        const std::scoped_lock lock(mutex_);
        has_jobs_.notify_all();
    });
    FrameWorker worker(settings_, engine_, store_);
    for (RightOfWay::Claim claim(settings_.right_of_way); auto job = next_job(stop, claim); claim.renew()) {
        if (job->is_shed) {
            shed(*job);
            continue;
        }
        const auto start = Clock::now();
        Finding finding = worker.inspect(
            *job, std::cmp_less_equal(backlog_.load(), settings_.workers) ? Cores::idle : Cores::one);
        auto lock = note_finding(*job, std::move(finding), Clock::now() - start);
        do_tasks(lock, claim);
        lock.unlock();
        worker.follow_up(*job->half);
    }
}

std::optional<Job> Lane::next_job(const std::stop_token& stop, RightOfWay::Claim& claim) {
    if (settings_.wait_for_sink) settings_.wait_for_sink();
    std::unique_lock lock(mutex_);
    while (true) {
        do_tasks(lock, claim);
        if (!jobs_.empty() && !judging_.is_full()) {
            Job job = jobs_.pop(Clock::now());
            job.may_be_last = settings_.keeps_previews && jobs_.size() < both_sides.size();
            return job;
        }
        if (jobs_.empty() && stop.stop_requested()) return std::nullopt;
        has_jobs_.wait(lock);
    }
}

void Lane::shed(Job& job) {
    note_finding(job, {Fault{FaultCode::overloaded, "frames come faster than they can be inspected in time"}},
                 std::nullopt);
}

std::unique_lock<std::mutex> Lane::note_finding(Job& job, Finding finding,
                                                std::optional<Clock::duration> cost) {
    job.fetch = nullptr;  // frees its place for the next frame
    --backlog_;
    std::unique_lock lock(mutex_);
    if (cost) {
        jobs_.note_cost(*cost);
        frame_size_ =
            std::holds_alternative<Fault>(finding.outcome) ? std::nullopt : std::optional(finding.size);
        if (frame_size_) last_size_ = frame_size_;
    }
    job.half->finding = std::move(finding);
    hand_on_finished();
    return lock;
}

void Lane::keep_time(const std::stop_token& stop) {
    const Clock::duration period = tick_period(settings_);
    std::unique_lock lock(mutex_);
    for (auto last = Clock::now(); !stop.stop_requested();) {
        const auto until = std::min(last + period, next_release());
        holds_pair_.wait_until(lock, stop, until, [&] { return next_release() < until; });
        const auto now = Clock::now();
        // After the whole process has stood still, the sources need a moment to catch up.
        const auto passed = std::min(now - std::exchange(last, now), 2 * period);
        for (const Side side : both_sides) {
            if (pauses_[side] == 0) pairing_.listened_to(side, passed);
        }
        if (pauses_[Side::front] == 0 && pauses_[Side::back] == 0) skips_.listened(passed);
        pairing_.release_held(now);
        hand_on_finished();
    }
}

Clock::time_point Lane::next_release() const {
    return std::min(pairing_.next_release(), strip_order_.next_release());
}

void Lane::hand_on_finished(Clock::time_point now) {
    const auto release = next_release();
    while (auto pair = pairing_.take_finished()) strip_order_.add(std::move(*pair), now);
    while (auto pair = strip_order_.take(now)) judging_.add(std::move(*pair));
    if (next_release() < release) holds_pair_.notify_one();

    const bool was_full = judging_.is_full();
    while (auto outcome = judging_.take_done()) {
        for (Judged& judged : *outcome) hand_on(judged);
    }
    if (was_full && !judging_.is_full()) has_jobs_.notify_all();
    if (judging_.has_task()) has_jobs_.notify_one();
}

void Lane::do_tasks(std::unique_lock<std::mutex>& lock, RightOfWay::Claim& claim) {
    while (judging_.has_task()) {
        JudgingQueue::Task& task = judging_.start_task();
        lock.unlock();
        if (task.is_of_stream) {
            streams_.judge(std::move(task.pair), task.outcome);
        } else {
            task.outcome.push_back(judged_alone(std::move(task.pair)));
        }
        claim.renew();
        lock.lock();
        judging_.note_done(task);
        hand_on_finished();
    }
}

void Lane::hand_on(Judged& judged) {
    auto& [pair, result] = judged;
    health::Monitor* monitor = settings_.monitor;
    if (result && monitor != nullptr && !pair.is_stale()) {
        result->suspect = result->is_closing ? monitor->suspicion()
                                             : monitor->note(outcome_of(pair, *result), Clock::now());
    }
    if (result && result->suspect.empty() && result->verdict() != nullptr) {
        const std::string_view doubt = result->verdict()->doubt();
        if (!doubt.empty() && (monitor == nullptr || !monitor->ignores(doubt))) result->suspect = doubt;
    }
    sink_(pair, std::move(result));
    // A worker may still hold a half, but only those who want its evidence should hold that.
    for (const SharedHalf& half : pair.halves) {
        if (half) half->finding.reset();
    }
}

}  // namespace oresight
