#pragma once

#include "service/domain/link.hpp"
#include "service/sources/camera/capture.hpp"
#include "service/sources/camera/settings.hpp"

/// GigE Vision and USB3 Vision cameras. In a build without Aravis, each function throws `Error`.
namespace oresight {

/// Nothing is wrong with the settings, and a later try may work.
class CameraUnavailable : public Error {
public:
    using Error::Error;
};

/// A camera under our control, with its features set. One thread at a time uses it, and but for
/// `description` and `counts` any call may wait seconds for a camera that has gone. Failures throw `Error`.
class Camera {
public:
    /// The camera's own thread calls these two.
    struct Receiver {
        /// Empty where there is no room for another frame.
        Allocate allocate;
        std::function<void(Capture)> take;
    };

    virtual ~Camera() = default;

    /// As in "Basler a2A1920-51gc, serial 40000002: 1920x1200 BayerRG8".
    [[nodiscard]] virtual std::string description() const = 0;
    virtual void start(Receiver receiver) = 0;
    /// Throws where it no longer answers, or no longer obeys us.
    virtual void require_control() = 0;
    /// Nothing for a camera that cannot be asked.
    [[nodiscard]] virtual std::optional<ClockReading> read_clock() = 0;

    [[nodiscard]] virtual LinkCounts counts() const = 0;
};

/// Only a camera that is named by its serial number is searched for.
std::unique_ptr<Camera> open_camera(const CameraSettings& settings);

struct FoundCamera {
    std::string protocol;
    std::string address;
    std::string serial;
    std::string model;
    /// These are empty where it could not be opened, and `note` then says why.
    Size size;
    std::vector<std::string> formats;
    std::string note;
};

/// Asks on every network and on USB, or only that address.
std::vector<FoundCamera> find_cameras(const std::string& address);

/// Throws `Error` in a build that cannot open any.
void require_camera_support();

}  // namespace oresight
