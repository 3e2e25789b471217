#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "service/base/time.hpp"

namespace oresight {

struct Alarm {
    std::string name;
    std::string lane;  ///< empty where it concerns the whole daemon
    std::string message;
    WallTime since;
};

/// The alarms on which other parts act.
inline constexpr const char* camera_lost = "camera_lost";
inline constexpr const char* folder_unavailable = "folder_unavailable";
inline constexpr const char* journal_unwritable = "journal_unwritable";
inline constexpr const char* journal_slow = "journal_slow";
inline constexpr const char* selection_lost = "selection_lost";
inline constexpr const char* nozzles_lost = "nozzles_lost";

/// The conditions that need a person. Each is logged as it starts and as it ends. Any thread may call it.
class Alarms {
public:
    void raise(Alarm alarm);
    void clear(const std::string& name, const std::string& lane);
    [[nodiscard]] bool stands(const std::string& name, const std::string& lane) const;
    [[nodiscard]] std::vector<Alarm> active() const;

private:
    mutable std::mutex mutex_;
    std::vector<Alarm> active_;
};

/// One alarm's switch, for the part that watches its condition.
class AlarmSwitch {
public:
    AlarmSwitch(Alarms& alarms, std::string name, std::string lane = {})
        : alarms_(alarms), name_(std::move(name)), lane_(std::move(lane)) {}

    void raise(std::string message) const { alarms_.raise({name_, lane_, std::move(message), wall_now()}); }
    void clear() const { alarms_.clear(name_, lane_); }
    /// Raises it, or with no message clears it.
    void set(std::string message) const {
        if (message.empty()) return clear();
        raise(std::move(message));
    }

private:
    Alarms& alarms_;
    std::string name_;
    std::string lane_;
};

/// An alarm about single events, which stands until some time after the last. Any thread may call it.
class LingeringAlarm {
public:
    LingeringAlarm(AlarmSwitch alarm, Clock::duration lasts) : alarm_(std::move(alarm)), lasts_(lasts) {}

    void raise(std::string message, Clock::time_point now) {
        const std::scoped_lock lock(mutex_);
        last_ = now;
        alarm_.raise(std::move(message));
    }
    void end_if_old(Clock::time_point now) {
        const std::scoped_lock lock(mutex_);
        if (!last_ || now - *last_ <= lasts_) return;
        last_.reset();
        alarm_.clear();
    }

private:
    const AlarmSwitch alarm_;
    const Clock::duration lasts_;
    std::mutex mutex_;
    std::optional<Clock::time_point> last_;
};

}  // namespace oresight
