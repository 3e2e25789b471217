#include "service/domain/alarms.hpp"

#include <algorithm>

#include "service/base/log.hpp"

namespace oresight {
namespace {

auto matching(const std::string& name, const std::string& lane) {
    return [&](const Alarm& alarm) { return alarm.name == name && alarm.lane == lane; };
}

std::string title(const std::string& name, const std::string& lane) {
    return lane.empty() ? "alarm " + name : fmt::format("lane {}: alarm {}", lane, name);
}

}  // namespace

void Alarms::raise(Alarm alarm) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = std::ranges::find_if(active_, matching(alarm.name, alarm.lane));
        known != active_.end()) {
        known->message = std::move(alarm.message);
        return;
    }
    log::error("{}: {}", title(alarm.name, alarm.lane), alarm.message);
    active_.push_back(std::move(alarm));
}

void Alarms::clear(const std::string& name, const std::string& lane) {
    const std::scoped_lock lock(mutex_);
    if (std::erase_if(active_, matching(name, lane)) > 0) log::info("{} is over", title(name, lane));
}

bool Alarms::stands(const std::string& name, const std::string& lane) const {
    const std::scoped_lock lock(mutex_);
    return std::ranges::any_of(active_, matching(name, lane));
}

std::vector<Alarm> Alarms::active() const {
    const std::scoped_lock lock(mutex_);
    return active_;
}

}  // namespace oresight
