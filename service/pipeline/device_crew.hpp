#pragma once

#include <future>

#include "kernels/backend.hpp"
#include "service/base/time.hpp"
#include "service/domain/frame.hpp"

namespace oresight {

/// Releasing a driver's objects can hang like any other call, so nobody waits for it.
void release_elsewhere(std::shared_ptr<void> objects);

/// The threads that inspect frames on one device, for all lanes. A call into a driver that hangs cannot be
/// cancelled, so they can be left behind. Each takes the frame that has waited longest, and one more that can
/// share its launch. Any thread may call it.
class DeviceCrew {
public:
    DeviceCrew(std::shared_ptr<Backend> backend, int threads);
    /// Leaves the threads to end by themselves.
    ~DeviceCrew();
    DeviceCrew(const DeviceCrew&) = delete;
    DeviceCrew& operator=(const DeviceCrew&) = delete;

    [[nodiscard]] const std::shared_ptr<Backend>& backend() const;
    /// Those that somebody waits for.
    [[nodiscard]] std::size_t frames_in_hand() const;

    /// Throws `DeviceError` where the device takes longer than `patience`. `pixels` keeps the frame alive for
    /// a device that answers later.
    KernelOutput inspect(const Inspection& inspection, const Owner& pixels, Milliseconds patience);
    /// Every call to `inspect`, now and later, throws at once.
    void dismiss();
    /// Ready once the crew and its threads are gone, and have let go of the back end. It can be asked once.
    [[nodiscard]] std::future<void> released();

private:
    struct Desk;
    DeviceCrew();

    std::shared_ptr<Desk> desk_;
};

}  // namespace oresight
