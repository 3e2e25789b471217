#pragma once

#include "service/base/files.hpp"
#include "service/base/statistics.hpp"
#include "service/domain/alarms.hpp"

namespace oresight {

/// Warns before kept frames fill a watched volume, from how fast its free space has been falling.
class VolumeWatch {
public:
    static constexpr std::chrono::seconds period{10};

    VolumeWatch(Path folder, bool deletes_frames, AlarmSwitch alarm)
        : folder_(std::move(folder)), deletes_frames_(deletes_frames), alarm_(std::move(alarm)) {}

    /// Call it once each `period`.
    void note_free_bytes(std::uintmax_t free_bytes);

private:
    Path folder_;
    bool deletes_frames_;
    AlarmSwitch alarm_;
    Recent<double> free_bytes_{30};
};

}  // namespace oresight
