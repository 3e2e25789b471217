#include "service/sources/camera/camera_keeper.hpp"

#include "service/base/log.hpp"
#include "service/base/ticker.hpp"

namespace oresight {
namespace {

constexpr Milliseconds check_period(250);
/// Allows for a few control packets that are lost and sent again.
constexpr Milliseconds longest_answer(1800);
constexpr Milliseconds longest_opening(60'000);

/// Lets a receiver be called off from outside a camera that may be stuck in its start.
class Gate {
public:
    void close() {
        const std::scoped_lock lock(mutex_);
        is_open_ = false;
    }
    template <typename Work>
    auto pass(Work work) {
        const std::scoped_lock lock(mutex_);
        return is_open_ ? work() : decltype(work())();
    }

private:
    std::mutex mutex_;
    bool is_open_ = true;
};

}  // namespace

CameraKeeper::CameraKeeper(CameraSettings settings, std::string title, Listener listener)
    : settings_(std::move(settings)),
      title_(std::move(title)),
      listener_(std::move(listener)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void CameraKeeper::run(const std::stop_token& stop) {
    for (Milliseconds pause(0); sleep_unless_stopped(stop, pause);) {
        std::shared_ptr<Camera> camera;
        Report lost;
        try {
            camera = guard_.call<std::runtime_error>(
                [settings = settings_] { return std::shared_ptr(open_camera(settings)); }, longest_opening,
                stop);
            keep(camera, stop);
        } catch (const std::exception& error) {
            lost.is_misconfigured = !camera && dynamic_cast<const Error*>(&error) != nullptr &&
                                    dynamic_cast<const CameraUnavailable*>(&error) == nullptr;
            lost.failure = error.what();
        }
        // The alarm was logged before a slow first try had found the cause.
        if (!camera && !stop.stop_requested() && lost.failure != report_.get().failure) {
            log::info("{}: {}", title_, lost.failure);
        }
        lost.link.counts = earlier_counts_ = report_.get().link.counts;
        pause = lost.is_misconfigured ? 8 * check_period : check_period;
        report_.set(lost);
        if (camera) guard_.post([last = std::move(camera)] {});
    }
    // A camera that is let go can be opened at once, and otherwise only after its heartbeat has ended.
    guard_.wait_until_idle(Milliseconds(500));
}

void CameraKeeper::keep(const std::shared_ptr<Camera>& camera, const std::stop_token& stop) {
    const auto gate = std::make_shared<Gate>();
    const Camera::Receiver gated{
        [gate, this](std::size_t bytes) {
            return gate->pass([&] { return listener_.receiver.allocate(bytes); });
        },
        [gate, this](Capture capture) { gate->pass([&] { listener_.receiver.take(std::move(capture)); }); }};
    const std::shared_ptr<void> connection(nullptr, [&](void* /*nothing*/) {
        gate->close();
        listener_.note_state(CameraState::away);
    });
    listener_.note_state(CameraState::starting);
    guard_.call<std::runtime_error>(
        [camera, gated] {
            camera->start(gated);
            return true;
        },
        longest_opening, stop);
    constexpr int readings_at_first = 8;
    check(camera, readings_at_first, stop);
    listener_.note_state(CameraState::running);
    log::info("{} is {}", title_, camera->description());

    do {
        LinkCounts counts = camera->counts();
        std::ranges::transform(counts, earlier_counts_, counts.begin(), std::plus());
        report_.set({{true, counts}});
        check(camera, 1, stop);
        if (restarts_.exchange(false)) {
            throw CameraUnavailable("it is started anew, since its frames no longer pair");
        }
    } while (sleep_unless_stopped(stop, check_period));
}

void CameraKeeper::check(const std::shared_ptr<Camera>& camera, int readings,
                         const std::stop_token& stop) try {
    guard_.call<std::runtime_error>(
        [camera] {
            camera->require_control();
            return true;
        },
        longest_answer, stop);
    for (; readings > 0; --readings) {
        const auto reading =
            guard_.call<std::runtime_error>([camera] { return camera->read_clock(); }, longest_answer, stop);
        if (reading) listener_.note_clock(*reading);
    }
} catch (const std::exception& error) {
    throw CameraUnavailable("it was lost ({}); check its power and its cable", error.what());
}

}  // namespace oresight
