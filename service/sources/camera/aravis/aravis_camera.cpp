#include <fmt/format.h>

#include "service/base/text.hpp"
#include "service/codec/image_header.hpp"
#include "service/sources/camera/aravis/devices.hpp"
#include "service/sources/camera/aravis/stream.hpp"

namespace oresight::aravis {
namespace {

constexpr std::size_t largest_frame = 128 * megabyte;
// Registers that every GigE Vision camera has.
constexpr std::uint64_t heartbeat_register = 0x938;
constexpr std::uint64_t privilege_register = 0xa00;

class AravisCamera final : public Camera {
public:
    explicit AravisCamera(const CameraSettings& settings)
        : device_(open_device(settings)), features_(device_.get()) {
        if (is_held_by_another(device_.get())) {
            throw CameraUnavailable(
                "another program holds it, such as a running daemon, or one that was killed within the last "
                "seconds");
        }
        // A camera that was left running keeps its features locked.
        features_.try_to_set({"AcquisitionStop", "1"});
        features_.try_to_set({"TLParamsLocked", "0"});
        features_.try_to_set({"AcquisitionMode", "Continuous"});
        for (const auto& feature : settings.features) features_.set(feature);
        read_layout();
        set_up_transport(settings);
    }
    ~AravisCamera() override {
        if (stream_) features_.try_to_set({"AcquisitionStop", "1"});
        stream_.reset();
        features_.try_to_set({"TLParamsLocked", "0"});
    }
    AravisCamera(const AravisCamera&) = delete;
    AravisCamera& operator=(const AravisCamera&) = delete;

    [[nodiscard]] std::string description() const override { return description_; }

    void start(Receiver receiver) override {
        stream_.emplace(device_.get(), layout_, std::move(receiver));
        features_.try_to_set({"TLParamsLocked", "1"});
        call(arv_device_execute_command, device_.get(), "AcquisitionStart");
    }

    // A camera that has restarted still answers, and only its controller may write.
    void require_control() override {
        guint32 value = 0;
        if (gige() == nullptr) {
            call(arv_device_read_register, device_.get(), 0U, &value);
            return;
        }
        call(arv_device_read_register, device_.get(), privilege_register, &value);
        if (value == 0) throw Error("it has restarted, or has ended our control after a silence");
        call(arv_device_read_register, device_.get(), heartbeat_register, &value);
        call(arv_device_write_register, device_.get(), heartbeat_register, value);
    }

    std::optional<ClockReading> read_clock() override try {
        if (!latch_) return std::nullopt;
        call(arv_device_execute_command, device_.get(), latch_->command);
        const auto arrival = Clock::now();
        const auto [seconds, ticks] = std::div(features_.integer(latch_->value), ticks_a_second_);
        constexpr CameraTime second = std::chrono::seconds(1);
        return ClockReading{seconds * second + ticks * second / ticks_a_second_, arrival};
    } catch (const Error&) {
        latch_.reset();  // its frames' arrivals will do
        return std::nullopt;
    }

    [[nodiscard]] LinkCounts counts() const override { return stream_ ? stream_->counts() : LinkCounts{}; }

private:
    struct Latch {
        const char* command;
        const char* value;
    };

    /// Null for USB.
    [[nodiscard]] ArvGvDevice* gige() const {
        return ARV_IS_GV_DEVICE(device_.get()) == TRUE ? ARV_GV_DEVICE(device_.get()) : nullptr;
    }

    void read_layout() {
        const std::string name = features_.text_of("PixelFormat");
        const auto format = PixelFormat::named(name);
        if (!format) {
            std::vector<std::string> usable = features_.choices("PixelFormat");
            std::erase_if(usable, [](const std::string& one) { return !PixelFormat::named(one); });
            throw Error("its PixelFormat is {}, and only {} can be inspected; of those it has {}", name,
                        usable_pixel_formats,
                        usable.empty() ? "none" : fmt::to_string(fmt::join(usable, ", ")));
        }
        const Size size = checked_frame_size(features_.integer("Width"), features_.integer("Height"));
        const std::int64_t bytes = features_.integer("PayloadSize");
        if (bytes < 1 || std::cmp_greater(bytes, largest_frame)) {
            throw Error("its frames have {} bytes, and the limit is {}", bytes, largest_frame);
        }
        layout_ = {static_cast<std::size_t>(bytes),
                   static_cast<ArvPixelFormat>(features_.integer("PixelFormat")), *format};
        description_ = fmt::format("{}, serial {}: {} {}", model_of(features_), serial_of(features_),
                                   to_string(size), name);
    }

    void set_up_transport(const CameraSettings& settings) {
        if (ArvGvDevice* device = gige()) {
            const bool states_size = std::ranges::count(settings.features, "GevSCPSPacketSize",
                                                        &CameraSettings::Feature::name) > 0;
            arv_gv_device_set_packet_size_adjustment(device, states_size
                                                                 ? ARV_GV_PACKET_SIZE_ADJUSTMENT_NEVER
                                                                 : ARV_GV_PACKET_SIZE_ADJUSTMENT_ONCE);
            // A packet socket needs a capability, and hands over small frames only in batches.
            arv_gv_device_set_stream_options(device, ARV_GV_STREAM_OPTION_PACKET_SOCKET_DISABLED);
            ticks_a_second_ =
                static_cast<std::int64_t>(arv_gv_device_get_timestamp_tick_frequency(device, nullptr));
        }
#if ARAVIS_HAS_USB
        // The other mode remembers each ArvBuffer's memory by its address, and ours come and go.
        if (gige() == nullptr) arv_uv_device_set_usb_mode(ARV_UV_DEVICE(device_.get()), ARV_UV_USB_MODE_SYNC);
#endif
        for (const Latch latch : {Latch{"TimestampLatch", "TimestampLatchValue"},
                                  Latch{"GevTimestampControlLatch", "GevTimestampValue"}}) {
            if (!latch_ && ticks_a_second_ > 0 && features_.has(latch.command) &&
                features_.has(latch.value)) {
                latch_ = latch;
            }
        }
    }

    Object<ArvDevice> device_;
    Features features_;
    Stream::Layout layout_;
    std::string description_;
    std::optional<Latch> latch_;
    std::int64_t ticks_a_second_ = 1'000'000'000;
    std::optional<Stream> stream_;
};

}  // namespace
}  // namespace oresight::aravis

std::unique_ptr<oresight::Camera> oresight::open_camera(const CameraSettings& settings) {
    return std::make_unique<aravis::AravisCamera>(settings);
}
