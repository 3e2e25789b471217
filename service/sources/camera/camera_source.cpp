#include "service/sources/camera/camera_source.hpp"

#include "service/base/log.hpp"
#include "service/base/ticker.hpp"
#include "service/sources/camera/socket_buffer.hpp"

namespace oresight {
namespace {

Budget camera_budget() {
    return Budget({.frames = 1024, .bytes = 1024 * megabyte});
}

std::string why_missing(const Captures& trigger, const RigSettings& rig) {
    if (trigger.is_in_doubt) return "could be told to be its partner, since frames are held up on their way";
    if (!trigger.sides[Side::front] && !trigger.sides[Side::back]) return "came, though the camera went on";
    return fmt::format("came that was taken within {:g} ms of its partner", in_ms(rig.within));
}

}  // namespace

CameraSource::CameraSource(const Settings& settings, const std::string& lane, Intake& intake, Alarms& alarms)
    : settings_(settings),
      intake_(intake),
      memory_{camera_budget(), camera_budget()},
      lost_alarm_(alarms, camera_lost, lane),
      packets_alarm_({alarms, "packets_lost", lane}, std::chrono::minutes(1)),
      matcher_(static_cast<const TriggerMatcher::Settings&>(settings)),
      handing_on_([this](const std::stop_token& stop) { hand_on_triggers(stop); }) {
    const auto sides = sides_of(settings.rig.count);
    for (const Side side : sides) {
        keepers_[side].emplace(settings.rig.cameras[side], fmt::format("lane {}: {}", lane, title_of(side)),
                               listener_for(side));
    }
    const auto is_untried = [this](Side side) {
        const CameraKeeper::Report report = keepers_[side]->report();
        return !report.link.is_connected && report.failure.empty();
    };
    for (const auto end = Clock::now() + std::chrono::seconds(2);
         Clock::now() < end && std::ranges::any_of(sides, is_untried);) {
        std::this_thread::sleep_for(Milliseconds(5));
    }
    look_after_cameras(Clock::now());
    alarming_ = every(Milliseconds(100), [this] { look_after_cameras(Clock::now()); });
}

// What has come by then still gets its result.
CameraSource::~CameraSource() {
    alarming_ = {};
    for (const Side side : sides_of(settings_.rig.count)) keepers_[side]->request_stop();
    for (auto& keeper : keepers_) keeper.reset();
    handing_on_ = {};
    matcher_.finish();
    match(Clock::now());
    while (auto trigger = matched_.pop()) hand_on(std::move(*trigger));
}

std::string CameraSource::title_of(Side side) const {
    return fmt::format("the {} camera {}", name_of(side), settings_.rig.cameras[side].place());
}

std::string CameraSource::description() const {
    return title_of(Side::front) + (settings_.rig.count > 1 ? " and " + title_of(Side::back) : "");
}

CameraKeeper::Report CameraSource::report_of(Side side) const {
    CameraKeeper::Report report = keepers_[side]->report();
    const std::scoped_lock lock(mutex_);
    report.link.counts[LinkEvent::lost_frames] = matcher_.track(side).lost_frames();
    return report;
}

Source::Report CameraSource::report() const {
    Report report;
    for (const Side side : sides_of(settings_.rig.count)) report.links[side] = report_of(side).link;
    const std::scoped_lock lock(mutex_);
    report.late_partners = matcher_.late_partners();
    return report;
}

void CameraSource::require_fit() const {
    for (const Side side : sides_of(settings_.rig.count)) {
        const CameraKeeper::Report report = keepers_[side]->report();
        if (report.is_misconfigured) throw Error("{}: {}", title_of(side), report.failure);
    }
}

void CameraSource::match(Clock::time_point now) {
    while (auto trigger = matcher_.take(now)) matched_.push(std::move(*trigger));
}

// Frames are matched as they come, while their clocks are best known, however long the lane keeps them
// waiting.
template <typename Change>
void CameraSource::change_matcher(Change change) {
    {
        const std::scoped_lock lock(mutex_);
        change();
        match(Clock::now());
        has_news_ = true;
    }
    changed_.notify_one();
}

HostMemory CameraSource::allocate(Side side, std::size_t bytes) {
    Reservation room = memory_[side].try_reserve(bytes);
    if (!room) {
        const std::scoped_lock lock(mutex_);
        while (!room && matched_.shed_oldest()) room = memory_[side].try_reserve(bytes);
    }
    if (!room) return nullptr;
    const HostMemory memory = intake_.allocate(bytes);
    return {memory.get(), [memory, room](std::uint8_t* /*start*/) {}};
}

CameraKeeper::Listener CameraSource::listener_for(Side side) {
    return {
        {[this, side](std::size_t bytes) { return allocate(side, bytes); },
         [this, side](Capture capture) { change_matcher([&] { matcher_.add(side, std::move(capture)); }); }},
        [this, side](CameraState state) { change_matcher([&] { matcher_.track(side).set_state(state); }); },
        [this, side](ClockReading reading) {
            change_matcher([&] { matcher_.track(side).note_clock(reading); });
        }};
}

void CameraSource::hand_on_triggers(const std::stop_token& stop) {
    RightOfWay::Claim claim(settings_.right_of_way);
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
        const auto now = Clock::now();
        match(now);
        if (auto trigger = matched_.pop()) {
            lock.unlock();
            hand_on(std::move(*trigger));
            claim.renew();
            lock.lock();
            continue;
        }
        has_news_ = false;
        changed_.wait_until(lock, stop, std::min(matcher_.next_release(), now + std::chrono::hours(1)),
                            [this] { return has_news_; });
    }
}

// A new start empties the cameras' own queues, and finds their clocks afresh.
void CameraSource::watch_pairing(const Captures& trigger) {
    constexpr std::chrono::seconds longest_doubt(10);
    if (trigger.is_pair()) last_pair_ = trigger.time;
    const auto lag = lag_finder_.note(trigger);
    if (last_pair_ && (lag || (trigger.is_in_doubt && trigger.time - *last_pair_ > longest_doubt))) {
        last_pair_.reset();
        wants_restart_ = true;
    } else if (lag) {
        log::warning(
            "{} both send, but their frames do not pair; if they share a trigger, try 'back_lag_ms: {:.1f}'",
            description(), in_ms(settings_.rig.back_lag + *lag));
    }
}

void CameraSource::hand_on(Captures trigger) {
    watch_pairing(trigger);
    if (trigger.is_in_doubt) trigger.sides[Side::back].reset();
    const auto& front = trigger.sides[Side::front];
    has_had_pair_ = has_had_pair_ || std::ranges::all_of(sides_of(settings_.rig.count), [&](Side side) {
                        return trigger.sides[side].has_value();
                    });
    if (settings_.starts_with_pair && !has_had_pair_) return;
    // A line-scan camera dates a strip's first row, and the row clock finds the last from the arrivals.
    const Timestamp stamp = settings_.is_line_scan ? Timestamp{front ? front->arrival : Clock::now()}
                                                   : Timestamp{trigger.time, true};
    for (const Side side : sides_of(settings_.rig.count)) {
        Frame frame{.id = std::to_string(trigger.number),
                    .side = side,
                    .number = trigger.number,
                    .exposure = trigger.time + std::min(settings_.rig.back_lag, Clock::duration::zero()),
                    .stamp = stamp};
        if (auto& capture = trigger.sides[side]) {
            frame.origin = fmt::format("the {} frame", name_of(side));
            frame.arrival = capture->arrival;
            frame.fetch = [fetch = std::move(capture->fetch),
                           place = intake_.admit(side, capture->bytes, {true, true})](
                              const Allocate& allocate) { return fetch(allocate); };
        } else {
            frame.fetch = failing_with(missing(side, why_missing(trigger, settings_.rig)));
        }
        intake_.submit(std::move(frame));
    }
}

void CameraSource::look_after_cameras(Clock::time_point now) {
    const bool restarts = wants_restart_.exchange(false);
    std::string lost;
    for (const Side side : sides_of(settings_.rig.count)) {
        if (restarts) keepers_[side]->restart();
        const CameraKeeper::Report report = report_of(side);
        if (!report.link.is_connected) {
            lost += fmt::format("{}{}: {}", lost.empty() ? "" : "; ", title_of(side),
                                report.failure.empty() ? "it has not answered yet" : report.failure);
        }
        const LinkCounts before = std::exchange(counts_shown_[side], report.link.counts);
        const auto has_risen = [&](LinkEvent event) { return report.link.counts[event] > before[event]; };
        if (has_risen(LinkEvent::underruns)) {
            packets_alarm_.raise(
                title_of(side) +
                    " finds no free buffer, so frames are lost; lower the frame rate or the load",
                now);
        } else if (has_risen(LinkEvent::torn_frames) || has_risen(LinkEvent::lost_frames) ||
                   has_risen(LinkEvent::resent_packets)) {
            packets_alarm_.raise(fmt::format("{} loses packets; check its cable, the MTU of each card and "
                                             "switch on the way, that no link carries more than it can, "
                                             "and that net.core.rmem_max is {} or more",
                                             title_of(side), wanted_socket_buffer_bytes),
                                 now);
        }
    }
    lost_alarm_.set(lost);
    packets_alarm_.end_if_old(now);
}

}  // namespace oresight
