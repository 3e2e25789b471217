#pragma once

#include <gmock/gmock.h>

#include "service/domain/alarms.hpp"

namespace oresight::test {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

inline std::vector<std::string> names_of_active(const Alarms& alarms) {
    std::vector<std::string> names;
    for (const Alarm& alarm : alarms.active()) names.push_back(alarm.name);
    return names;
}

/// Any moment will do for logic that is told the time.
inline constexpr Clock::time_point some_time(1000h);

}  // namespace oresight::test
