#include "service/simulation/gige/simulated_rig.hpp"

#include <boost/asio/ip/udp.hpp>
#include <boost/endian/conversion.hpp>
#include <latch>
#include <mutex>
#include <thread>

#include "service/base/scratch_folder.hpp"
#include "service/base/ticker.hpp"
#include "service/simulation/gige/camera_description.hpp"
#include "service/simulation/gige/pixel_writer.hpp"
#include "service/sources/camera/aravis/glib.hpp"

namespace oresight {
namespace {

/// The triggers that the cameras share. Any thread may call it.
class TriggerLine {
public:
    explicit TriggerLine(double rate) : period_(std::chrono::round<Microseconds>(Seconds(1 / rate))) {}

    [[nodiscard]] Microseconds period() const { return period_; }
    /// The first call starts the count. The fake camera wakes at whole periods of the wall clock.
    [[nodiscard]] std::uint64_t latest() {
        bool is_first = false;
        std::call_once(started_, [&] {
            first_ = Clock::now() - wall_now().time_since_epoch() % period_;
            is_first = true;
        });
        return is_first ? 1
                        : static_cast<std::uint64_t>((Clock::now() - first_ + period_ / 100) / period_) + 1;
    }
    [[nodiscard]] Clock::time_point time_of(std::uint64_t trigger) const {
        return first_ + static_cast<std::int64_t>(trigger - 1) * period_;
    }

    void note_taken(std::uint64_t trigger) {
        for (std::uint64_t old = taken_; old < trigger && !taken_.compare_exchange_weak(old, trigger);) {
            continue;
        }
    }
    [[nodiscard]] std::uint64_t taken() const { return taken_; }

private:
    const Microseconds period_;
    std::once_flag started_;
    Clock::time_point first_;
    std::atomic<std::uint64_t> taken_ = 0;
};

/// One camera, for as long as it has power.
class PoweredCamera {
public:
    PoweredCamera(const SimulatedRig::Settings& settings, Side side, const Path& description,
                  TriggerLine& line)
        : settings_(settings),
          side_(side),
          is_last_(static_cast<std::size_t>(side) + 1 == settings.addresses.size()),
          line_(line),
          pixels_(settings.size.pixels() * bytes_per_pixel) {
        const std::string& address = settings.addresses.at(static_cast<std::size_t>(side));
        require_free(address);
        server_.reset(arv_gv_fake_camera_new_full(
            address.c_str(), fmt::format("sim-{}", name_of(side)).c_str(), description.c_str()));
        if (arv_gv_fake_camera_is_running(server_.get()) == FALSE) {
            throw Error("no network card has the address {0}; add it, as with 'ip address add {0}/8 dev lo'",
                        address);
        }
        camera_ = arv_gv_fake_camera_get_fake_camera(server_.get());
        arv_fake_camera_set_fill_pattern(camera_, on_frame, this);
        set(ARV_FAKE_CAMERA_REGISTER_WIDTH, settings.size.width);
        set(ARV_FAKE_CAMERA_REGISTER_HEIGHT, settings.size.height);
        set(ARV_FAKE_CAMERA_REGISTER_PIXEL_FORMAT, formats_.front().code);
        pace(false);
        is_set_up_.count_down();
        watch_ = every(Milliseconds(1), [this] {
            show_clock_while_idle();
            if (get(ARV_FAKE_CAMERA_REGISTER_ACQUISITION) == 0) is_running_ = false;
        });
    }

    void step_clock(Clock::duration by) { steps_ = steps_.load() + by; }
    void lose_packets(double share) { g_object_set(server_.get(), "gvsp-lost-ratio", share, nullptr); }

private:
    static void require_free(const std::string& address) try {
        constexpr std::uint16_t control_port = 3956;
        boost::asio::io_context io;
        const boost::asio::ip::udp::socket trial(io,
                                                 {boost::asio::ip::make_address_v4(address), control_port});
    } catch (const boost::system::system_error& error) {
        throw Error("no camera can listen on {}: {}", address, error.code().message());
    }

    /// The fake camera spins through the last millisecond before each frame, so fast ones wait in `take`.
    void pace(bool is_behind) {
        const bool is_fast = line_.period() < Milliseconds(20);
        set(ARV_FAKE_CAMERA_REGISTER_ACQUISITION_FRAME_PERIOD_US,
            is_fast || is_behind ? 1 : line_.period().count());
    }
    [[nodiscard]] guint32 get(std::uint32_t address) const {
        guint32 value = 0;
        arv_fake_camera_read_register(camera_, address, &value);
        return value;
    }
    void set(std::uint32_t address, std::int64_t value) {
        arv_fake_camera_write_register(camera_, address, static_cast<guint32>(value));
    }

    /// The two cameras' clocks drift apart.
    [[nodiscard]] std::int64_t clock_at(Clock::time_point time) const {
        const Clock::duration age = time - powered_ + steps_.load();
        return std::chrono::nanoseconds(age + age / (side_ == Side::front ? 30'000 : -30'000)).count();
    }
    // The fake camera tells us of no command, so a latched time is one from just before the command came.
    [[nodiscard]] bool is_latch_asked_for() const { return get(latch_register) != 0; }
    void show_clock(Clock::time_point time) {
        const std::int64_t reading = boost::endian::native_to_big(clock_at(time));
        arv_fake_camera_write_memory(camera_, clock_register, sizeof reading, &reading);
    }
    void show_clock_while_idle() {
        const auto now = Clock::now();
        if (last_take_.load() == Clock::time_point() && !is_latch_asked_for()) show_clock(now);
    }
    /// It answers commands between two frames.
    void latch_if_asked() {
        if (last_take_.load() == Clock::time_point() || !is_latch_asked_for()) return;
        set(latch_register, 0);
        show_clock(last_take_);
    }

    static void on_frame(ArvBuffer* buffer, void* camera, guint32 /*exposure_us*/, guint32 /*gain*/,
                         ArvPixelFormat format) {
        static_cast<PoweredCamera*>(camera)->take(buffer, format);
    }

    // No real camera misses a trigger because this machine is busy. So one that falls behind catches up, as
    // from its own memory, unless it had been stopped or left.
    void take(ArvBuffer* buffer, ArvPixelFormat code) {
        is_set_up_.wait();
        latch_if_asked();
        const bool was_running = is_running_.exchange(true) &&
                                 Clock::now() - last_take_.load() < line_.period() + std::chrono::seconds(2);
        trigger_ = std::max(trigger_ + 1, was_running ? 0 : line_.latest());
        if (is_last_ && settings_.misses_every > 0 && trigger_ % settings_.misses_every == 0) ++trigger_;
        if (settings_.triggers > 0 && trigger_ >= settings_.triggers) {
            trigger_ = settings_.triggers;
            set(ARV_FAKE_CAMERA_REGISTER_ACQUISITION, 0);
        }
        settings_.draw(trigger_, side_, pixels_);
        const CameraFormat& format = *std::ranges::find(formats_, code, &CameraFormat::code);
        auto* into = static_cast<std::uint8_t*>(const_cast<void*>(arv_buffer_get_data(buffer, nullptr)));
        write_pixels(pixels_, settings_.size, format, {into, arv_fake_camera_get_payload(camera_)});

        const Clock::time_point time = line_.time_of(trigger_);
        arv_buffer_set_timestamp(buffer, static_cast<guint64>(clock_at(time)));
        std::this_thread::sleep_until(time + (is_last_ ? settings_.last_readout : Clock::duration()));
        line_.note_taken(trigger_);
        last_take_ = Clock::now();
        pace(trigger_ < line_.latest());
    }

    const SimulatedRig::Settings& settings_;
    const Side side_;
    const bool is_last_;
    TriggerLine& line_;
    const std::vector<CameraFormat> formats_ = camera_formats();
    /// As if it had taken a while to start.
    const Clock::time_point powered_ = Clock::now() - std::chrono::seconds(100);
    std::atomic<Clock::duration> steps_{};
    std::vector<std::uint8_t> pixels_;
    std::uint64_t trigger_ = 0;
    std::atomic<bool> is_running_ = false;
    std::atomic<Clock::time_point> last_take_;
    ArvFakeCamera* camera_ = nullptr;
    /// The server's thread starts before the rest is.
    std::latch is_set_up_{1};
    aravis::Object<ArvGvFakeCamera> server_;
    std::jthread watch_;
};

class AravisRig final : public SimulatedRig {
public:
    explicit AravisRig(Settings settings)
        : settings_(std::move(settings)), line_(settings_.triggers_a_second) {
        write_file(description(), camera_description(settings_.size, settings_.has_clocks));
        for (const Side side : sides_of(static_cast<int>(settings_.addresses.size()))) power_up(side);
    }

    void lose_packets(Side side, double share) override { cameras_[side].value().lose_packets(share); }
    void step_clock(Side side, Clock::duration by) override { cameras_[side].value().step_clock(by); }
    void set_power(Side side, bool is_on) override {
        cameras_[side].reset();
        if (is_on) power_up(side);
    }
    [[nodiscard]] std::uint64_t trigger() const override { return line_.taken(); }
    [[nodiscard]] Clock::time_point time_of(std::uint64_t trigger) const override {
        return line_.time_of(trigger);
    }

private:
    [[nodiscard]] Path description() const { return folder_.path() / "camera.xml"; }
    void power_up(Side side) { cameras_[side].emplace(settings_, side, description(), line_); }

    const Settings settings_;
    const ScratchFolder folder_;
    TriggerLine line_;
    Each<Side, std::optional<PoweredCamera>> cameras_;
};

}  // namespace

std::unique_ptr<SimulatedRig> start_rig(const SimulatedRig::Settings& settings) {
    return std::make_unique<AravisRig>(settings);
}

}  // namespace oresight
